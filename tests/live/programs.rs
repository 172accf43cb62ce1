//! `pdftotext` and Spark.

use crate::recipes::assert_same_as_one_scan;
use crate::scratch::{INGEST, Scratch};
use super::setting;

/// The least that a reader takes for a PDF. It rebuilds the table of objects that is left out.
const PDF: &str = "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n\
    3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R\
    /Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n\
    4 0 obj <</Length 57>> stream\nBT /F 12 Tf 20 100 Td (Tins hold 100 grams of tea.) Tj ET\nendstream endobj\ntrailer <</Root 1 0 R>>\n";

#[test]
#[ignore = "needs pdftotext"]
fn a_pdf_is_pinned_to_its_kept_text() {
    let it = Scratch::wiki(&[]);
    it.write("sources/tins.pdf", PDF);
    it.ok(INGEST);
    it.assert_sound();
    let evidence = it.ok("okf-claims --evidence --map '.evidence[] | .resource, .text' wiki");
    assert_eq!(evidence, ["repo://wiki/references/tins.txt#L1-L1", "Tins hold 100 grams of tea.\n"]);
    it.write("sources/broken.pdf", "%PDF");
    it.exits(2, INGEST, "broken.pdf: pdftotext");
}

#[test]
#[ignore = "needs Spark"]
fn spark_shares_a_scan() {
    let prepare = |it: Scratch| it.with("PYSPARK_PYTHON", &setting("PYTHON")).with("SPARK_LOCAL_IP", "127.0.0.1");
    let spark = "\"$PYSPARK_PYTHON\" \"$CHECKOUT/examples/recipes/spark.py\" okf-pairs";
    assert_same_as_one_scan(
        prepare,
        &format!("okf-ls wiki | {spark} > shared; okf-pairs wiki | cmp - shared; okf-flag -w shared"),
    );
}
