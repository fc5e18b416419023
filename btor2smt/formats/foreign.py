"""Names the format of a file that a reader has refused, if it is one that users mix up."""

import re

_SIGNATURES = {
    rb"\s*\Z": "an empty file",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text; save it as UTF-8",
    rb"a[ai]g \d+ \d+ ": "an AIGER file",
    rb"\x1f\x8b|BZh\d|\xfd7zXZ|PK\x03\x04|\x28\xb5\x2f\xfd": "a compressed file; unpack it first",
    rb"version https://git-lfs": "a Git LFS pointer; run 'git lfs pull'",
    rb"[^\n\r\0]*\r[^\n\0]*\S\s*\Z": "lines that end in CR alone; save it with LF or CRLF",
    rb"(?:c\b.*\n|\r?\n)*p cnf ": "a DIMACS file",
    rb"(?:;.*\n|\s)*\((?:set-|declare-|define-|assert)": "an SMT-LIB script",
    rb"(?:;.*\n|\s)*\d+ (?:var|const[dh]?|array) \d": "a BTOR1 file",
    rb"(?:;.*\n|\s)*\d+ sort (?:bitvec|array) ": "a BTOR2 model",
    rb"\s*sat\s+[bj]\d": "a BTOR2 witness",
    rb"\s*1\s+[bj]\d+\s": "an AIGER witness",
    rb"\s*[{\[]": "JSON",
    rb"\s*(?://|/\*|```).*\n\s*[{\[]": "JSON after a comment or a fence; remove that",
    rb"(?:#.*\n|\s)*\.model\b": "a BLIF file",
    rb"(?:--.*\n|\s)*MODULE\b": "an SMV file",
    rb"(?s:.*?)(?m:^)\s*module\s+\w+\s*[#(;]": "Verilog",
    rb"(?s:.*?)\x00": "binary data",
}


def foreign_format(data: bytes, expected: str) -> str | None:
    """What the file looks like, unless that is `expected`."""
    for signature, name in _SIGNATURES.items():
        if re.match(signature, data[:4096]):
            return None if name == expected else name
    return None
