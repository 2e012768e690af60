"""The network of a `--preset paper` model as an ONNX graph, with the same weights."""

from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from .tools import Array

HEIGHT_GAIN = 10
BLOCK = 8


class Words:
    """Reads the body of a model file, as docs/formats/model-file.md describes it."""

    def __init__(self, file: bytes) -> None:
        self.words, self.at = np.frombuffer(file, "<u4", offset=64), 0

    def take(self, count: int) -> Array:
        self.at += count
        return self.words[self.at - count : self.at]

    def array(self) -> Array:
        count = int(self.take(1)[0])
        self.take(-self.at % 16)
        return self.take(count).view("<f4")


def session(file: bytes, threads: int) -> Any:
    """From `heights`, a batch of patches, to costs."""
    words = Words(file)
    words.take(5)
    words.take((int(words.take(1)[0]) + 3) // 4 + 2)
    side = round(len(words.array()) ** 0.5)
    words.array()
    least, most = words.take(2).view("<f4")
    words.array()
    nodes: list[Any] = []
    constants: list[Any] = []

    def then(operator: str, *values: Any, **attributes: Any) -> None:
        own = [numpy_helper.from_array(np.asarray(v), f"{len(nodes)}.{at}") for at, v in enumerate(values)]
        inputs = [nodes[-1].output[0] if nodes else "heights", *(constant.name for constant in own)]
        constants.extend(own)
        nodes.append(helper.make_node(operator, inputs, [str(len(nodes))], **attributes))

    for layer in range(words.take(2)[1]):
        pools, rectifies, outputs, kernel = map(int, words.take(4))
        weights, biases = words.array(), words.array()
        weights = weights.reshape(len(biases) // BLOCK, -1, BLOCK).transpose(0, 2, 1).reshape(len(biases), -1)[:outputs]
        apart, kernel = (side // 2, 2) if pools else (1, kernel)
        if pools:
            then("AveragePool", kernel_shape=[apart] * 2, strides=[apart] * 2)
        weights = weights.reshape(outputs, -1, kernel, kernel) * (1 if layer else HEIGHT_GAIN)
        then("Conv", weights, biases[:outputs])
        if rectifies:
            then("Relu")
        side -= kernel - 1
    then("Clip", least, most)
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
        for name, shape in (("heights", [None, 1, None, None]), (nodes[-1].output[0], None))
    ]
    graph = helper.make_graph(nodes, "cost", ends[0], ends[1], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model.SerializeToString(), options)
