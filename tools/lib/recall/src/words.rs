//! What recall knows of English beyond the stemmer.

use okf_text::{analyse, text};

/// Words that put a question and are no part of what it asks for.
const ASKING: &str = "according any anyone anything being both could current currently d describe described done during ever \
    give having him kind kinds likely ll long many mention mentioned might much please re recent recently said say says \
    some someone something sort t tell them told us ve whose";

/// The forms of one word that share no stem. A question has the first, and its answer the others.
const FORMS: &str = "become became,begin began begun,born birth,break broke broken,bring brought,build built,\
    buy bought,catch caught,child children,choose chose chosen choice,come came,decide decision,die death dead,\
    draw drew drawn,drink drank drunk,drive drove driven,eat ate eaten,fall fell fallen,feed fed,feel felt,\
    fight fought,find found,fly flew flown,foot feet,forget forgot forgotten,get got gotten,gave given,\
    go goes went gone,grow grew grown,hear heard,hide hid hidden,hold held,keep kept,know knew known,lead led,\
    learn learnt,leave left,lend lent,lose lost,make made,man men,mean meant,meet met,pay paid,person people,\
    ride rode ridden,rise rose risen,run ran,see saw seen,seek sought,sell sold,send sent,show shown,\
    sing sang sung,sit sat,sleep slept,speak spoke spoken,spend spent,stand stood,steal stole stolen,\
    swim swam,take took taken,teach taught,think thought,throw threw thrown,understand understood,\
    wear wore worn,win won,withdraw withdrew withdrawn,woman women,write wrote written";

/// The words by which a sentence opens that means little without the one before.
const POINTING: &str = "it its that these they this those";

/// Whether a sentence opens by pointing at something.
pub fn points_back(sentence: &str) -> bool {
    text::words(sentence)
        .next()
        .is_some_and(|(_, word)| text::is_among(POINTING, word))
}

/// Whether a word says nothing of what is asked for.
pub fn is_filler(word: &str) -> bool {
    analyse::is_stop_word(word) || text::is_among(ASKING, word)
}

/// The terms of a word in all its forms.
pub fn forms(word: &str) -> Vec<String> {
    let own = analyse::stem(word);
    // Stemming is dear, and leaves the first letter alone.
    let is_own = |form: &str| own.starts_with(&form[..1]) && analyse::stem(form) == own;
    match FORMS.split(',').find(|all| all.split(' ').any(is_own)) {
        Some(all) => all.split(' ').map(analyse::stem).collect(),
        None => vec![own],
    }
}
