//! What lines bear out in other languages than English, and across languages. No language is set.

use crate::support_marks::judge;

#[test]
fn a_scale_is_a_part_of_the_value() {
    judge(
        "unsupported :: 这家工厂的收入是4万元。 :: 工厂的收入是4亿元。
passes :: 这家工厂的收入是4万元。 :: 工厂的收入是40000元。
passes :: 这家工厂的收入是1亿2000万元。 :: 工厂的收入是1.2亿元。
passes :: 这家工厂的收入是3.5万亿元。 :: The revenue was 3.5 trillion yuan.
unsupported :: 这家工厂的收入是70亿元。 :: 工厂的收入是70元。
unsupported :: 这家工厂的收入是70亿元。 :: 工厂的收入是70亿美元。
passes :: 预算是3至5万元。 :: 预算至少是3万元。
passes :: 売上高は1兆2000億円でした。 :: Sales were 1.2 trillion yen.
passes :: 売上高は300百万円でした。 :: 売上高は3億円でした。
passes :: 매출은 3억 5천만 원입니다. :: Sales are 350 million KRW.
unsupported :: 매출은 3억 원입니다. :: 매출은 3조 원입니다.
unsupported :: Der Tunnel kostet 4 Mio. Euro. :: Der Tunnel kostet 4 Mrd. Euro.
passes :: Die Schulden betragen 2 Billionen Euro. :: The debt is 2 trillion euros.
unsupported :: Die Schulden betragen 2 Billionen Euro. :: The debt is 2 billion euros.
passes :: La dette est de 2 billions d'euros. :: The debt is €2 trillion.
passes :: La deuda es de 2 mil millones de euros. :: The debt is 2 billion euros.
unsupported :: La deuda es de 2 billones de euros. :: The debt is 2 billion euros.
passes :: A dívida é de R$ 2 bilhões. :: A dívida é de 2.000 milhões de reais.
passes :: Il debito è di 2,5 miliardi di euro. :: The debt is €2.5bn.
unsupported :: De schuld is 2 miljard euro. :: De schuld is 2 miljoen euro.
passes :: Выручка составила 1,5 млрд рублей. :: Выручка составила полтора миллиарда рублей.
unsupported :: Выручка составила 15 тыс. рублей. :: Выручка составила 15 млн рублей.
passes :: | Jahr | Umsatz (Mio. €) |¶|---|---|¶| 2021 | 4,5 | :: Der Umsatz lag 2021 bei 4,5 Millionen Euro.
unsupported :: | Jahr | Umsatz (Mio. €) |¶|---|---|¶| 2021 | 4,5 | :: Der Umsatz lag 2021 bei 4,5 Milliarden Euro.
passes :: | 年份 | 销售额（万元） |¶|---|---|¶| 2021 | 3100 | :: 2021年的销售额是3100万元。
unsupported :: | 年份 | 销售额（万元） |¶|---|---|¶| 2021 | 3100 | :: 2021年的销售额是3100亿元。
unsupported :: Prices run from $500 to $2 million. :: Prices run to $500 million.",
    );
}

#[test]
fn a_number_is_the_same_in_any_spelling() {
    judge(
        "passes :: Die Miete beträgt 1.500 Euro. :: Die Miete beträgt 1500 Euro.
passes :: Die Miete beträgt 1.500,50 €. :: The rent is €1,500.50.
doubtful :: Die Miete beträgt 1.500 Euro. :: The rent is 1.5 euros.
unsupported :: Die Miete beträgt 1.500 Euro. :: Die Miete beträgt 1.600 Euro.
passes :: Das Paket wiegt 1,250 kg. :: The parcel weighs 1.25 kg.
unsupported :: The dose is 1.500 mg. :: The dose is 1500 mg.
passes :: Die Frist ist fünfundzwanzig Tage. :: Die Frist ist 25 Tage.
unsupported :: Die Frist ist fünfundzwanzig Tage. :: Die Frist ist 52 Tage.
unsupported :: Die Frist ist 30 Tage. :: Die Frist ist 30 Monate.
passes :: Es gibt eine zweijährige Garantie. :: Die Garantie gilt 2 Jahre.
passes :: Es gibt zweitausenddreihundertvierzehn Plätze. :: Es gibt 2314 Plätze.
passes :: Le délai est de quatre-vingt-dix-sept jours. :: Le délai est de 97 jours.
passes :: Le délai est de soixante et onze jours. :: Le délai est de 71 jours.
passes :: Le bail dure un an et demi. :: Le bail dure 18 mois.
passes :: El plazo es de treinta y cinco días. :: El plazo es de 35 días.
unsupported :: El plazo es de once días. :: El plazo es de doce días.
passes :: Hay entre mil y dos mil plazas. :: Hay hasta 2000 plazas.
passes :: O prazo é de cento e vinte dias. :: O prazo é de 120 dias.
passes :: Il termine è di ventotto giorni. :: Il termine è di 28 giorni.
passes :: De termijn is tweeëndertig dagen. :: De termijn is 32 dagen.
passes :: Возврат возможен в течение четырнадцати дней. :: Возврат возможен в течение 14 дней.
passes :: 退款在三十天内处理。 :: 退款在30天内处理。
unsupported :: 退款在三十天内处理。 :: 退款在十三天内处理。
passes :: 房租是一千五。 :: 房租是1500。
passes :: 房租是一千零五元。 :: 房租是1005元。
passes :: 利率是百分之三点五。 :: 利率是3.5%。
passes :: 跑道长5千米。 :: 跑道长5公里。
passes :: 总部在成都，大家都很重视。 :: 总部在四川成都，大家一直都十分重视。
passes :: 定員は４０人です。 :: 定員は四十人です。
unsupported :: 定員は４０人です。 :: 定員は９５人です。
passes :: 환불은 삼십 일 이내에 처리됩니다. :: 환불은 30일 이내에 처리됩니다.
passes :: 회의에는 세 명이 참석합니다. :: 회의에는 사원 3명이 참석합니다.
unsupported :: The hall seats ٤٠ people. :: The hall seats 95 people.
passes :: The hall seats ४० people. :: The hall seats 40 people.
unsupported :: 冷库的温度是-18度。 :: 冷库的温度是18度。
passes :: Der Verlust betrug -640 Euro. :: Es gab einen Verlust von 640 Euro.",
    );
}

#[test]
fn a_date_is_the_same_in_any_spelling() {
    judge(
        "unsupported :: La reunión es el 3 de marzo. :: La reunión es el 3 de abril.
unsupported :: Der Laden öffnete am 3. März 2021. :: Der Laden öffnete am 9. März 2021.
passes :: Der Laden öffnete am 03.04.2021. :: Der Laden öffnete am 3. April 2021.
unsupported :: Der Laden öffnete am 03.04.2021. :: The shop opened on 4 March 2021.
doubtful :: The shop opened on 03/04/2021. :: The shop opened on 4 March 2021.
passes :: The shop opened on 03/04/2021. :: It opened on 03/04/2021.
unsupported :: Der Saal mit 240 Plätzen liegt im 3. Stock. :: Der Saal mit 780 Plätzen liegt im 3. Stock.
doubtful :: Der Laden öffnet im März. :: Der Laden öffnet im April.
doubtful :: Der Laden ist montags zu. :: Der Laden ist dienstags zu.
doubtful :: The shop opened on 3 March 2021. :: The shop opened in April.
passes :: Le bail commence le 1er août 2021. :: The lease starts on August 1, 2021.
passes :: Договор подписан 3 марта 2021 г. в Москве. :: Договор подписан в марте 2021 года.
passes :: 工厂于二〇二一年三月三日开业。 :: The plant opened on 3 March 2021.
unsupported :: 工厂于2021年3月3日开业。 :: 工厂于2021年4月3日开业。
passes :: 展会时间是3月3日至5日。 :: 展会在3月5日结束。
passes :: 契約は令和3年4月1日に始まります。 :: 契約は2021年4月1日に始まります。
passes :: 계약은 2021. 3. 9.에 시작됩니다. :: 계약은 2021년 3월 9일에 시작됩니다.
passes :: Der Laden schließt um 18 Uhr. :: The shop closes at 6 pm.
unsupported :: Der Laden schließt um 18.30 Uhr. :: Der Laden schließt um 19:30 Uhr.
passes :: 会议在下午3点开始。 :: 会议在15:00开始。",
    );
}

#[test]
fn a_relative_date_is_worked_out() {
    judge(
        "passes :: # Protokoll vom 11. März 2025¶¶Wir haben den Vertrag gestern unterschrieben. :: Der Vertrag wurde am 10. März 2025 unterschrieben.
doubtful :: # Protokoll vom 11. März 2025¶¶Wir haben den Vertrag gestern unterschrieben. :: Der Vertrag wurde am 11. März 2025 unterschrieben.
passes :: Regensburg, Dienstag, den 11. März 2025, 18.30–20.15 Uhr¶¶Der Kessel ist gestern ausgefallen. :: Der Kessel fiel am 10. März 2025 aus.
passes :: Datum: 11.03.2025¶¶Der Kessel ist gestern ausgefallen. :: Der Kessel fiel am 10. März 2025 aus.
passes :: # 11.03.2025¶¶Der Kessel ist gestern ausgefallen. :: Der Kessel fiel am 10. März 2025 aus.
unsupported :: Frist bis 11. März 2025¶¶Der Kessel ist gestern ausgefallen. :: Der Kessel fiel am 10. März 2025 aus.
passes :: 时间：二〇二五年三月十一日（星期二）下午两点半¶¶锅炉昨天坏了。 :: 锅炉于2025年3月10日坏了。
passes :: 2025-03-11 09:12:05 李晓梅¶茶青今天到了 :: 茶青于2025年3月11日到了。
passes :: # 令和7年3月11日¶¶昨日ポンプを修理しました。 :: 2025年3月10日にポンプを修理しました。
passes :: # Réunion du 11 mars 2025¶¶Le contrat a été signé il y a trois jours. :: Le contrat a été signé le 8 mars 2025.
passes :: # 2025年3月11日会议纪要¶¶合同是前天签的。 :: 合同于2025年3月9日签订。
passes :: # 2025年3月11日会议纪要¶¶去年的收入是70亿元。 :: 2024年的收入是70亿元。
passes :: # Встреча 11 марта 2025 года¶¶Договор подписали вчера. :: The contract was signed on 10 March 2025.",
    );
}

#[test]
fn a_negation_is_not_added_or_dropped() {
    judge(
        "unsupported :: Gutscheine werden nicht erstattet. :: Gutscheine werden erstattet.
unsupported :: Wir erstatten Gutscheine. :: Wir erstatten Gutscheine nicht.
unsupported :: Es gibt keine Gebühr. :: Es gibt eine Gebühr.
passes :: Es gibt keine Gebühr für den Versand. :: Der Versand kostet keine Gebühr.
passes :: Die Tür ist rot, nicht blau. :: Die Tür ist rot.
passes :: Tee gibt es immer. Hunde sind nicht erlaubt. :: Tee gibt es immer.
doubtful :: Hunde, Katzen und Vögel sind nicht erlaubt. :: Hunde sind erlaubt.
doubtful :: Ohne Beleg wird nicht erstattet. :: Ohne Beleg wird erstattet.
doubtful :: Die Nutzung ist unzulässig. :: Die Nutzung ist zulässig.
unsupported :: Les chiens ne sont pas admis. :: Les chiens sont admis.
unsupported :: Le parking n'est plus gratuit. :: Le parking est gratuit.
passes :: Le parking coûte plus de dix euros. :: Le parking coûte plus de 10 euros par jour.
unsupported :: Los perros no pueden entrar en la playa. :: Los perros pueden entrar en la playa.
passes :: Os cães são permitidos no parque. :: Os cães são permitidos.
unsupported :: Os cães não são permitidos no parque. :: Os cães são permitidos no parque.
unsupported :: I cani non sono ammessi nel parco. :: I cani sono ammessi nel parco.
unsupported :: Honden zijn niet toegestaan in het park. :: Honden zijn toegestaan in het park.
unsupported :: Подарочные карты не возвращаются. :: Подарочные карты возвращаются.
unsupported :: 礼品卡不可以退款。 :: 礼品卡可以退款。
passes :: 不同的门店都可以退款。 :: 门店都可以退款。
unsupported :: ギフトカードは返金できません。 :: ギフトカードは返金できます。
doubtful :: 상품권은 환불되지 않습니다. :: 상품권은 환불됩니다.
passes :: 상품권은 매장 안내에 따라 환불됩니다. :: 상품권은 환불됩니다.
doubtful :: Gutscheine werden nicht erstattet. :: Vouchers are refunded.
passes :: Gutscheine werden nicht erstattet. :: Vouchers are not refunded.",
    );
}

#[test]
fn names_and_quotations_are_known_by_the_marks_of_the_language() {
    judge(
        "passes :: Die Rückgabe ist binnen 30 Tagen möglich. :: Die Frist für Kunden beträgt 30 Tage.
doubtful :: Das Lager in Leipzig wurde geschlossen. :: Das Lager in Bremen wurde geschlossen.
doubtful :: Склад в Казани закрыт. :: Склад в Самаре закрыт.
passes :: Склад в Казани закрыт. :: Город Казань остался с закрытым складом.
passes :: Sie nannte es einen guten Start und ein gutes Jahr. :: Sie sprach von „einen guten Start“ und „ein gutes Jahr“.
unsupported :: Sie nannte es einen guten Start. :: Sie nannte es „einen schlechten Start“.
unsupported :: Elle a parlé d'un bon départ. :: Elle a parlé d'un « mauvais départ ».
passes :: 经理说这是一个很好的开始和机会。 :: 经理说“这是一个很好的开始”。
unsupported :: 经理说这是一个很好的开始和机会。 :: 经理说「这是一个很差的开始」。
doubtful :: Sie nannte es einen guten Start. :: She called it \"a good start\".",
    );
}

#[test]
fn a_word_such_as_one_is_a_figure_where_the_lines_have_another() {
    judge(
        "doubtful :: The lease runs for two years. :: The lease runs for one year.
doubtful :: The office is on the third floor. :: The office is on the fourth floor.
passes :: The office is in the old mill. :: It is one of the offices in the old mill.
doubtful :: Der Vertrag läuft ein Jahr. :: Der Vertrag läuft einen Monat.
passes :: Der Vertrag läuft ein halbes Jahr. :: Der Vertrag läuft sechs Monate.
passes :: Die Miete wird vierteljährlich gezahlt. :: Die Miete wird alle drei Monate gezahlt.
doubtful :: Ein Viertel der Kunden zahlt bar. :: 25 % der Kunden zahlen bar.
doubtful :: 合同期限是两年。 :: 合同期限是一年。",
    );
}

#[test]
fn figures_are_read_as_people_say_them() {
    judge(
        "passes :: Das Bier kostet zwei Euro fünfzig. :: Das Bier kostet 2,50 €.
unsupported :: Die Miete beträgt 1.250,- € im Monat. :: Die Miete beträgt 1250 Dollar im Monat.
unsupported :: Le prix de la table est de 1 250 €. :: Le prix de la table est de 1 250 $.
passes :: Die Sitzung dauert von 18.30–20.15 Uhr. :: Die Sitzung dauert von 18:30 bis 20:15 Uhr.
passes :: Der Laden öffnet um halb sechs. :: Der Laden öffnet um 17:30 Uhr.
passes :: La tienda cierra a las cinco y media. :: La tienda cierra a las 5:30.
passes :: The wait is half an hour. :: The wait is 30 minutes.
doubtful :: Im Keller sind es 5 Grad unter null. :: Im Keller sind es 5 Grad.
passes :: As 240 vagas ficam na Av. Paulista. :: As 240 vagas ficam na Av. Paulista.
doubtful :: Die Pauschale ist 0,30 € je Kilometer. :: Die Pauschale ist 30 Cent je Kilometer.
unsupported :: Im 3. Quartal gab es einen Verlust. :: Im zweiten Quartal gab es einen Verlust.
passes :: Der Beitrag ist jährlich 16 Euro. :: Der Beitrag ist 16 Euro im Jahr.
passes :: 会议下午两点半开始。 :: 会议14:30开始。
passes :: 一斤茶卖九块八。 :: 一斤茶卖9.8元。
passes :: 现场来了三四千人。 :: 现场来了3000至4000人。
passes :: 违约金是万分之五。 :: 违约金是0.05%。
unsupported :: 公司有30多万用户。 :: 公司有30亿用户。
passes :: 荷物の重さは5キロです。 :: 荷物の重さは5kgです。
unsupported :: 荷物の重さは5キロです。 :: 荷物の重さは5グラムです。
unsupported :: 涨幅不超过8%。 :: 涨幅超过8%。
passes :: | in TEUR | 2025 |¶|---|---|¶| Umsatz | 22.930 | :: Der Umsatz lag 2025 bei 22,93 Mio. Euro.
passes :: 单位：万元¶¶| 项目 | 2025 |¶|---|---|¶| 收入 | 6,150 | :: 2025年的收入是6150万元。
doubtful :: | Teil | Kosten (Mio. €) |¶|---|---|¶| Dach | 1,5 | :: Das Dach kostet 1,5 Euro.",
    );
}

#[test]
fn a_few_words_are_enough_to_tell_the_language_of_a_new_wiki() {
    for case in [
        "unsupported :: Der Bau kostet 3 Euro. :: Der Bau kostet 3 Milliarden Euro.",
        "unsupported :: O carro fica no pátio. :: O carro não fica no pátio.",
        "passes :: De huur is € 1.250,-. :: De huur is 1250 euro.",
        "passes :: Аренда стоит 500 рублей. :: Аренда стоит 500 руб.",
        "doubtful :: Xq 1.500 :: The sum is 1500.",
        "doubtful :: Termin dostawy towaru wynosi trzy dni robocze. :: Termin dostawy towaru wynosi cztery dni robocze.",
        "doubtful :: Harga 5 juta rupiah. :: Harga 5 miliar rupiah.",
        "doubtful :: Bron kostar 3 miljoner kronor. :: Bron kostar 3 miljarder kronor.",
        "doubtful :: Оренда до 12 лютого. :: Оренда до 12 липня.",
        "doubtful :: Open op maandag. :: Open op dinsdag.",
        "doubtful :: | Artikel | Preis |¶|---|---|¶| Tisch | 1.500 € | :: The table costs €1.50.",
        "doubtful :: Hissi ei toimi. :: The lift works.",
    ] {
        judge(case);
    }
}

#[test]
fn what_cannot_be_checked_is_neither_passed_nor_refused() {
    judge(
        "passes :: Nowy tunel kosztuje 6 milionów złotych. :: Nowy tunel kosztuje 6 milionów złotych.
doubtful :: Nowy tunel kosztuje 6 milionów złotych. :: Nowy tunel kosztuje 6 miliardów złotych.
doubtful :: Nowy tunel kosztuje 6 milionów złotych. :: The new tunnel costs 6 million.
doubtful :: Rowery nie są dozwolone na klatce schodowej. :: Rowery są dozwolone na klatce schodowej.
doubtful :: Kira sözleşmesi 12 Şubat 2028 tarihinde sona erer. :: Kira sözleşmesi 12 Temmuz 2028 tarihinde sona erer.
doubtful :: Hyran är 1 500 kronor och betalas i förskott. :: Hyran är femtonhundra kronor.
doubtful :: Договір закінчується 12 лютого 2028 року. :: Договір закінчується 12 липня 2028 року.
doubtful :: تتسع القاعة لـ ٤٠ شخصا. :: تتسع القاعة لـ ٩٥ شخصا.",
    );
}
