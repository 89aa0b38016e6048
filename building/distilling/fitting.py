"""The run itself. It keeps its state in the work folder, so an interrupted one goes on where it was."""

from itertools import islice

import numpy as np
import torch

from building.caching import WORK, code_digest, digest
from building.distilling.drawing import draw_steps
from building.distilling.material import read_material
from building.distilling.student import Student
from building.distilling.teacher import Teacher
from ubiu_proj.base.files import atomic_output
from ubiu_proj.base.progress import progress
from ubiu_proj.training.reader.fitting import share_of_rate

_STEPS, _STEP_SIZE, _STEPS_BETWEEN_SAVES = 608, 2200, 50


def distilled(large, small, sources, spared):
    """The `small` reader, gone on."""
    material = list(read_material(sources, small, spared))
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        return distil(large, small, material, _STEPS, _STEP_SIZE)


def distil(large, small, material, steps, step_size):
    subwords = sum(len(document) for source in material for document in source.documents)
    teacher = Teacher(large, small)
    student, done = Student(small, teacher.network), 0
    path = WORK / f"distilling-{digest(code_digest('building/distilling/*.py'), subwords, steps, step_size)}.pt"
    WORK.mkdir(parents=True, exist_ok=True)
    if path.exists():
        done, state = torch.load(path)
        student.restore(state)
    drawn = islice(enumerate(draw_steps(material, step_size, np.random.default_rng(0))), done, steps)
    for number, step in progress(drawn, "distilling", steps - done):
        torch.manual_seed(number)
        student.learn(teacher.lesson(step), share_of_rate(number, steps))
        if (number + 1) % _STEPS_BETWEEN_SAVES == 0:
            with atomic_output(path) as stream:
                torch.save((number + 1, student.state()), stream)
    return student.reader()
