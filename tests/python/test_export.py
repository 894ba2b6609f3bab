# SPDX-License-Identifier: LGPL-2.1-or-later
"""`cudavision export`, read back with VTK."""

from xml.etree import ElementTree

import cudavision
import numpy as np
import pandas
import pytest
from inputs import command, noise

pytest.importorskip("pyevtk")
xml_io = pytest.importorskip("vtkmodules.vtkIOXML")
to_numpy = pytest.importorskip("vtkmodules.util.numpy_support").vtk_to_numpy
EMPTY, VERTEX, QUAD = 0, 1, 9
HEADER = "frame,time,id,x,y,u,v\n"


def exported(path, *options):
    """Each step's time and grid."""
    folder = path.with_name("vtk")
    process = command("export", path, "--vtk", folder, *options)
    assert process.stdout == f"{folder / path.stem}.pvd\n", process.stderr
    steps = []
    for entry in ElementTree.parse(process.stdout.strip()).iter("DataSet"):
        reader = xml_io.vtkXMLUnstructuredGridReader()
        reader.SetFileName(str(folder / entry.get("file")))
        assert reader.Update()
        steps.append((float(entry.get("timestep")), reader.GetOutput()))
    return steps


def array_of(grid, name):
    return to_numpy(grid.GetPointData().GetArray(name))


def cells_of(grid):
    return [
        (cell.GetCellType(), [cell.GetPointId(k) for k in range(cell.GetNumberOfPoints())])
        for cell in map(grid.GetCell, range(grid.GetNumberOfCells()))
    ]


def test_a_measured_field(tmp_path):
    speckle = noise(100, 130)
    speckle[35:65, 35:70] = 0
    pictures = [np.roll(speckle, n, axis=1) for n in range(3)]
    path = tmp_path / "tensile & shear.v2.csv"
    chain = "cudanormxcorr backend=cpu subset=15 grid-step=16 units-per-pixel=0.5 measure=principal"
    rows = cudavision.table(pictures, f'{chain} location="{path}"', rate=4)
    steps = exported(path, "--units-per-pixel", 0.5)

    assert [time for time, _ in steps] == [0, 0.25, 0.5]
    for (frame, field), (_, grid) in zip(rows.groupby("frame"), steps, strict=True):
        points, found = to_numpy(grid.GetPoints().GetData()), field["found"].to_numpy() == 1
        np.testing.assert_array_equal(points[:, :2], field[["x", "y"]] * 0.5)
        for name in field.columns.drop(["frame", "time", "x", "y"]):
            np.testing.assert_array_equal(array_of(grid, name), field[name])
        assert np.abs(array_of(grid, "displacement")[found] - (frame / 2, 0, 0)).max() < 0.02
        assert 0 < (~found).sum() < 5
        assert {point for _, cell in cells_of(grid) for point in cell} == set(np.flatnonzero(found))
        quads = [points[cell, :2] for kind, cell in cells_of(grid) if kind == QUAD]
        assert len(quads) > 15
        assert all((quad - quad[0] == [[0, 0], [8, 0], [8, 8], [0, 8]]).all() for quad in quads)


def test_chosen_points_appended_and_saved_by_a_spreadsheet(tmp_path):
    rows = "0,0.0,1,5.5,1,0.25,0\n0,0.0,2,9,7,,\n" * 2 + "1,0.5,1,5.5,1,,\n1,0.5,2,9,7,,\n"
    text = (HEADER + rows).translate(str.maketrans(",.", ";,")).replace("\n", "\r\n")
    (tmp_path / "a.csv").write_text(text, encoding="utf-8-sig")
    steps = exported(tmp_path / "a.csv")
    assert [time for time, _ in steps] == [0, 1, 2]
    assert [cells_of(grid) for _, grid in steps] == [
        [(VERTEX, [0])],
        [(VERTEX, [0])],
        [(EMPTY, [])],
    ]
    assert array_of(steps[0][1], "u")[0] == 0.25


def test_a_frame_may_span_the_pieces_that_are_read(tmp_path):
    frame, y, x = (axis.ravel() for axis in np.mgrid[:2, :300, :400])
    columns = [frame, frame, y * 400 + x + 1, x, y, frame, frame]
    pandas.DataFrame(np.column_stack(columns)).to_csv(
        tmp_path / "a.csv", header=HEADER.strip().split(","), index=False
    )
    assert [grid.GetNumberOfCells() for _, grid in exported(tmp_path / "a.csv")] == [299 * 399] * 2


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("frame,time,id,x,y,area\n0,0,1,2,3,4\n", "no column u, v"),
        (HEADER, "no rows"),
        (HEADER + "0,0,1,1,1,0,0\n1,1,1,1,1,0,0\n0,0,2,9,1,0,0\n", "not in the order of frame"),
        (HEADER + "0,0.0,1,5", "no frame, id, x or y"),
    ],
)
def test_what_is_no_field(text, reason, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    process = command("export", tmp_path / "a.csv", "--vtk", tmp_path / "vtk")
    assert process.returncode == 2
    assert reason in process.stderr
    assert not (tmp_path / "vtk").exists()


def test_fields_with_any_names_and_separators_share_a_folder(tmp_path):
    for name, separator, u in (("试验", "\t", "0,5"), ("样品", ";", "1.5")):
        text = HEADER + "0,0,1,5,5,0,0\n1,1,1,5,5,U,0\n"
        (tmp_path / f"{name}.csv").write_text(text.replace(",", separator).replace("U", u))
        [_, (_, grid)] = exported(tmp_path / f"{name}.csv")
        assert array_of(grid, "u") == float(u.replace(",", "."))
    assert len(list(tmp_path.glob("vtk/*.vtu"))) == 4
