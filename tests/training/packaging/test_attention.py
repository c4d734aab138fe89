import numpy as np
import onnxruntime
import pytest

from engine.training.encoders.transformer import TransformerEncoder
from engine.training.packaging.attention import fuse_attention
from engine.training.packaging.export import to_onnx


def test_the_fused_network_gives_the_same_vectors_with_no_transposes(tiny_transformer):
    encoder = TransformerEncoder.pretrained(str(tiny_transformer))
    for name, weight in encoder.named_parameters():
        if name.endswith(("query.weight", "key.weight", "value.weight")):
            weight.data *= 10  # Untrained attention is nearly even, and would hide a wrong split of the heads.
    network = to_onnx(encoder)
    plain = onnxruntime.InferenceSession(network.SerializeToString())
    fuse_attention(network)
    fused = onnxruntime.InferenceSession(network.SerializeToString())

    assert "Transpose" not in {node.op_type for node in network.graph.node}
    assert [len(node.input) for node in network.graph.node if node.op_type == "Attention"] == [3]
    for shape in ((1, 1), (2, 2), (3, 24)):
        ids = {"ids": np.random.default_rng(0).integers(encoder.tokenizer.get_vocab_size(), size=shape)}
        assert fused.run(None, ids)[0] == pytest.approx(plain.run(None, ids)[0], abs=1e-5)
