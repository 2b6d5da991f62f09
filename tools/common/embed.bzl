"""Carrying a file inside a program."""

def string_literal(name, src, out):
    """Spells the bytes of a file as a C++ string literal, for a source file to #include.

    Args:
      name: The target.
      src: The file.
      out: The generated file.
    """
    native.genrule(
        name = name,
        srcs = [src],
        outs = [out],
        cmd = r"""od -An -v -tx1 $< | sed 's/ /\\x/g; s/.*/"&"/' >$@""",
    )
