import re
import subprocess
import sys
from pathlib import Path

PACKAGE = Path(__file__).parent.parent


def test_the_programs_in_the_readme_pass_strict_mypy(tmp_path: Path) -> None:
    programs = re.findall(r"```python\n(.*?)```", (PACKAGE / "README.md").read_text(), re.DOTALL)
    assert programs
    for n, program in enumerate(programs):
        (tmp_path / f"readme{n}.py").write_text(program)
    subprocess.run([sys.executable, "-m", "mypy", tmp_path], cwd=PACKAGE.parent.parent, check=True)
