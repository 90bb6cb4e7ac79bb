"""Relation R beside all pairs through rapidfuzz, which also checks the result.

python -m benchmarks.planning.relation [MANUAL]
"""

import argparse
import time

import numpy as np
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

from analysis.planning.containment import contained_sequences
from analysis.planning.sources import folder_source
from analysis.planning.tags import Code, Codes, TagReader
from analysis.progress import silent
from benchmarks.corpus import manual


def all_pairs(sequences: list[Codes]) -> np.ndarray:
    """By q and p: whether p R q. A subsequence is as long as its longest common one."""
    texts = ["".join(map(chr, sequence.tolist())) for sequence in sequences]
    related = np.zeros((len(texts), len(texts)), bool)
    for p, text in enumerate(texts):  # only a later sequence can be long enough
        lengths = cdist([text], texts[p:], scorer=LCSseq.similarity, score_cutoff=len(text))
        related[p:, p] = lengths[0] == len(text)
    tags = [set(sequence.tolist()) for sequence in sequences]
    for q, p in np.argwhere(related):
        related[q, p] = all(code | 1 in tags[p] for code in tags[p] if code | 1 in tags[q])
    return related


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manual", nargs="?", default="scipy")
    reader, source = TagReader(), folder_source(manual(parser.parse_args().manual))
    pages = source.read(lambda html: reader.read(html).codes.tobytes(), silent).by_page
    sequences = [np.frombuffer(key, Code) for key in sorted(dict.fromkeys(pages), key=len)]
    contained_sequences(sequences[:1])  # loads the compiled code

    started = time.perf_counter()
    contained = contained_sequences(sequences)
    between = time.perf_counter()
    expected = all_pairs(sequences)
    ours, theirs = between - started, time.perf_counter() - between

    equal = all(
        np.array_equal(contained.members(q), *row.nonzero()) for q, row in enumerate(expected)
    )
    print(f"{len(pages):,} pages, {len(sequences):,} sequences, {expected.sum():,} pairs")
    print(f"ours {ours:.2f} s, rapidfuzz {theirs:.1f} s: {theirs / ours:.0f} times as fast")
    print("The results are equal." if equal else "THE RESULTS DIFFER.")


if __name__ == "__main__":
    main()
