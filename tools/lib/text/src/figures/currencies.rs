//! The currencies that a sign, a code or a name may mean.

/// The codes of ISO 4217 that are traded most. A unit such as `SKU` must not pass for one.
const CODES: &str = "AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW \
    KWD MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR";

/// Their codes, with spaces between.
pub fn meant_by(written: &str) -> Option<&'static str> {
    if let Some(code) = CODES.split_whitespace().find(|code| *code == written) {
        return Some(code);
    }
    Some(match written.to_lowercase().as_str() {
        "$" | "dollar" | "dollars" => "USD ARS AUD CAD CLP COP HKD MXN NZD SGD TWD",
        "us$" | "us dollars" | "u.s. dollars" | "us-dollar" | "usd" => "USD",
        "a$" | "au$" | "australian dollars" => "AUD",
        "c$" | "ca$" | "canadian dollars" => "CAD",
        "hk$" => "HKD",
        "mx$" => "MXN",
        "nz$" => "NZD",
        "r$" | "reais" => "BRL",
        "s$" => "SGD",
        "€" | "euro" | "euros" | "eur" => "EUR",
        "£" | "pounds" => "GBP EGP",
        "gbp" | "sterling" | "pounds sterling" | "british pounds" => "GBP",
        "francs" | "franken" | "swiss francs" => "CHF",
        "cn¥" | "yuan" | "renminbi" | "rmb" => "CNY",
        "rupees" => "INR PKR",
        "pesos" => "ARS CLP COP MXN PHP",
        // No code has these, so they fit only a `unit` that is spelled so.
        "cents" | "¢" => "cents cent",
        "pence" => "pence",
        "¥" | "￥" => "JPY CNY",
        "jp¥" | "yen" => "JPY",
        "₹" => "INR",
        "₩" => "KRW",
        "₪" => "ILS",
        "₺" => "TRY",
        "₽" | "roubles" | "rubles" => "RUB",
        "₴" => "UAH",
        "₦" => "NGN",
        "₱" => "PHP",
        "₫" => "VND",
        "฿" => "THB",
        "zł" => "PLN",
        "kč" => "CZK",
        "kr" | "kroner" | "kronor" => "DKK ISK NOK SEK",
        _ => return None,
    })
}
