import ast

from processes import ROOT

# A stage may import only those before it.
ORDER = """errors progress machine jit simd storage settings samples text documents corpus spark model parsing
    questions counting decomposition baselines learning attachment selection evaluation export info plots demo
    reproduction cli __main__"""


def test_imports_run_one_way_and_pyspark_is_imported_only_when_needed():
    order, package = ORDER.split(), ROOT / "lib/preptensor"
    for file in package.rglob("*.py"):
        name = file.relative_to(package)
        stage = name.parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and stage in order:
                first, *rest = node.module.split(".")
                assert first != "pyspark" or stage == "spark" or node.col_offset, name
                if first == "preptensor":
                    for used in rest[:1] or [alias.name for alias in node.names]:
                        assert order.index(used) <= order.index(stage), f"{name} imports {used}"
