import nbformat
import pytest
from nbclient import NotebookClient

COUNT = (
    "import threading\nreal = lambda: {t for t in threading.enumerate() if 'Dummy' not in t.name}"
)


@pytest.mark.extra
@pytest.mark.parametrize("lesson", ["03", "04", "05", "06", "10", "11"])
def test_every_cell_of_a_queue_lesson_can_be_run_twice(root, tmp_path, lesson):
    (path,) = root.glob(f"notebooks/{lesson}_*.ipynb")
    sources = [c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code"]
    steps = [COUNT, "before = real()"]
    for source in sources:
        steps += [source, source, "assert real() == before, real() - before"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in steps])
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert [o for cell in notebook.cells for o in cell.outputs if o.get("name") == "stderr"] == []
