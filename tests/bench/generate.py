"""Seeded wikis of any size. A few words and a few pages get most of the use, as in real ones."""

import itertools
import random
from pathlib import Path

PAGES_IN_A_FOLDER = 500
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
WORDS = ["delta", "liquid", "clustering"] + ["".join(word) for word in itertools.product(SYLLABLES, repeat=3)][::7]


def skewed(rng: random.Random, size: int) -> int:
    """A number below `size`, whose chance is in inverse proportion to its rank."""
    return int(size ** rng.random()) - 1


def page_id(number: int) -> str:
    return f"area-{number // PAGES_IN_A_FOLDER}/page-{number}"


def sentence(rng: random.Random) -> str:
    return " ".join(WORDS[skewed(rng, len(WORDS))] for _ in range(rng.randint(6, 14))).capitalize()


def page(rng: random.Random, number: int, pages: int, sentences: list[str]) -> str:
    near = [min(pages - 1, max(0, number + rng.randint(-50, 50))) for _ in range(4)]
    links = [f"[nearby](../{page_id(other)}.md)" for other in near[:3]] + [f"[[page-{near[3]}]]"]
    links += [f"[popular](/{page_id(skewed(rng, pages))}.md)" for _ in range(3)]
    links.append(f"[details](/{page_id(rng.randrange(pages + pages // 50))}.md{'#details' * (number % 10 == 0)})")
    prose = [f"{rng.choice(sentences)} {number % 97} {link}." for link in links]
    return (
        f"---\ntype: Concept\ntitle: {WORDS[number % len(WORDS)]} {number}\ndescription: {rng.choice(sentences)}.\n"
        f"tags: [{WORDS[skewed(rng, 200)]}]\ngenerated: {{ by: process:bench, at: 2026-01-05T09:00:00Z }}\n---\n\n"
        f"# Summary\n\n{' '.join(prose[:4])}\n\n# Details\n\n{' '.join(prose[4:])}\n"
    )


def wiki(root: Path, pages: int) -> None:
    rng = random.Random(1)
    sentences = [sentence(rng) for _ in range(min(8 * pages, 400_000))]
    for number in range(pages):
        path = root / f"{page_id(number)}.md"
        if number % PAGES_IN_A_FOLDER == 0:
            path.parent.mkdir(parents=True)
        path.write_text(page(rng, number, pages, sentences))
    (root / "index.md").write_text('---\nokf_version: "0.2"\n---\n')
