"""Parses the user's files, and those of the libraries that they need, as one unit."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from pyslang import Bag, SourceManager
from pyslang.parsing import PreprocessorOptions, TokenKind
from pyslang.syntax import SyntaxKind, SyntaxTree, rewrite

from btor2smt.formats.files import read_bytes
from btor2smt.model.errors import InputError, quoted
from btor2smt.verilog.request import Request
from btor2smt.verilog.slang.locations import Locations

EVERY_STEP = "$every_step"

_DEFINITIONS = (
    SyntaxKind.ModuleDeclaration,
    SyntaxKind.InterfaceDeclaration,
    SyntaxKind.ProgramDeclaration,
    SyntaxKind.PackageDeclaration,
)


class Outline(NamedTuple):
    """What a syntax tree declares, and the modules, interfaces and packages that it uses."""

    definitions: dict[str, Any]
    instantiated: set[str]
    mentioned: set[str]
    binds: list[Any]
    global_clocks: dict[Any, bool]  # each use of `$global_clock`, and as True each declaration


class Sources(NamedTuple):
    tree: SyntaxTree
    as_parsed: SyntaxTree
    locations: Locations
    outline: Outline
    own: list[str]  # the modules of the files that the user named


def parse(request: Request) -> Sources:
    for folder in (*request.includes, *request.library_folders):
        if not os.path.isdir(folder):
            raise InputError("found no such folder, expected one to search", folder)
    locations = Locations(SourceManager(), request.files[0], request.origin)
    options = PreprocessorOptions()
    preludes = {os.path.realpath(file): text for file, text in request.preludes.items()}
    options.predefines = [
        f"{name}={text}" for name, text in {"FORMAL": 1, **request.defines}.items()
    ]
    options.additionalIncludePaths = list(request.includes)
    buffers: dict[str, Any] = {}

    def with_files(files: Any) -> tuple[SyntaxTree, Outline]:
        for file in files:
            if (real := os.path.realpath(file)) not in buffers:
                buffers[real] = _buffer(locations, file, request)
        # Macros carry over from file to file, but as in Yosys, `default_nettype does not.
        texts: list[Any] = []
        for real, buffer in buffers.items():
            if prelude := "`default_nettype wire\n" * bool(texts) + preludes.get(real, ""):
                texts.append(locations.manager.assignText(prelude))
            texts.append(buffer)
        tree = SyntaxTree.fromBuffers(texts, locations.manager, Bag([options]))
        return tree, _outline(tree)

    tree, outline = with_files(request.files)
    own = [name for name, node in outline.definitions.items() if node.kind is _DEFINITIONS[0]]
    if request.library_files:
        tree, outline = with_files(request.library_files)
    while found := [f for f in _missing(outline, request) if os.path.realpath(f) not in buffers]:
        tree, outline = with_files(found)
    if outline.global_clocks and not any(outline.global_clocks.values()):
        return Sources(_with_every_step(tree), tree, locations, outline, own)
    return Sources(tree, tree, locations, outline, own)


def tops_of(sources: Sources, request: Request) -> list[str]:
    """The top, then any module that holds nothing but `bind` and that nothing instantiates."""
    definitions, file = sources.outline.definitions, request.files[0]
    roots = [name for name in sources.own if name not in sources.outline.instantiated]
    binders = [name for name in roots if name != request.top and _only_binds(definitions[name])]
    roots = sorted(set(roots) - set(binders)) or sources.own
    listed = ", ".join(roots[:10]) + ", ..." * (len(roots) > 10)
    if not roots and request.top not in definitions:
        raise InputError("found no module, expected a Verilog design", file)
    if request.top is None and len(roots) > 1:
        raise InputError(f"found several top modules ({listed}), expected --top NAME", file)
    if request.top is not None and request.top not in definitions:
        problem = f"found no module {quoted(request.top)} for --top; the files have {listed}"
        raise InputError(problem, file)
    return [request.top or roots[0], *binders]


def _buffer(locations: Locations, file: str, request: Request) -> Any:
    text = read_bytes(file, request.limits).decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError("found UTF-16 or binary data, expected Verilog as UTF-8 text", file, 1)
    spelling = os.fsencode(file).decode(errors="replace")
    buffer = locations.manager.assignText(spelling, text)
    locations.spellings[locations.manager.getRawFileName(buffer.id)] = file
    return buffer


def _outline(tree: SyntaxTree) -> Outline:
    members = getattr(tree.root, "members", ())
    definitions = {m.header.name.valueText: m for m in members if m.kind in _DEFINITIONS}
    outline = Outline(definitions, set(), set(), [], {})
    mention = outline.mentioned.add
    handlers = {
        SyntaxKind.HierarchyInstantiation: lambda n: outline.instantiated.add(n.type.valueText),
        SyntaxKind.PackageImportItem: lambda node: mention(node.package.valueText),
        SyntaxKind.InterfacePortHeader: lambda node: mention(node.nameOrKeyword.valueText),
        SyntaxKind.NamedType: lambda node: mention(node.getFirstToken().valueText),
        SyntaxKind.SystemName: lambda node: (
            outline.global_clocks.setdefault(node, False) if _is_global_clock(node) else None
        ),
        SyntaxKind.ClockingDeclaration: lambda node: (
            outline.global_clocks.setdefault(node, True)
            if node.globalOrDefault.valueText == "global"
            else None
        ),
        SyntaxKind.BindDirective: outline.binds.append,
        SyntaxKind.ScopedName: lambda node: (
            mention(node.getFirstToken().valueText) if node.separator.rawText == "::" else None
        ),
    }
    tree.root.visit(lookup_table=handlers)
    return outline


def _is_global_clock(node: Any) -> bool:
    return bool(
        node.kind is SyntaxKind.SystemName and node.systemIdentifier.valueText == "$global_clock"
    )


def _with_every_step(tree: SyntaxTree) -> SyntaxTree:
    """Yosys' `$global_clock` needs no `global clocking`, and slang's cannot be overridden."""

    def rename(node: Any, rewriter: Any) -> None:
        if _is_global_clock(node):
            token = rewriter.makeToken(TokenKind.SystemIdentifier, EVERY_STEP)
            rewriter.replace(node, rewriter.factory.systemName(token))

    return rewrite(tree, rename)


def _missing(outline: Outline, request: Request) -> Iterator[str]:
    wanted = outline.instantiated | outline.mentioned | {request.top or ""}
    for name in sorted(wanted - outline.definitions.keys()):
        paths = (
            os.path.join(folder, name + suffix)
            for folder in request.library_folders
            for suffix in request.library_suffixes
            if name and os.sep not in name
        )
        if found := next(filter(os.path.isfile, paths), None):
            yield found


def _only_binds(module: Any) -> bool:
    kinds = {member.kind for member in module.members} - {SyntaxKind.EmptyMember}
    return kinds == {SyntaxKind.BindDirective}
