"""tv_tensors, and the tensors and modes that go to torchvision."""

import pytest

import resizefast as rf
from tests.support.images import assert_same, noise
from tests.support.peers import by_torchvision

torch = pytest.importorskip("torch")
tv_tensors = pytest.importorskip("torchvision.tv_tensors")

SIZE = (11, 13)


def tensor_noise(*shape, seed=0):
    return torch.from_numpy(noise(*shape, seed=seed))


@pytest.mark.parametrize(
    ("kind", "shape"), [("Image", (3, 30, 40)), ("Video", (2, 3, 30, 40)), ("Mask", (30, 40)), ("Mask", (7, 30, 40))]
)
@pytest.mark.parametrize("interpolation", ["nearest", "nearest-exact", "bicubic"])
@pytest.mark.parametrize("dtype", [torch.uint8, torch.float32])
def test_tv_tensors_keep_their_kind(runs, kind, shape, interpolation, dtype):
    image = getattr(tv_tensors, kind)(tensor_noise(*shape).to(dtype))
    assert_same(rf.resize(image, SIZE, interpolation), by_torchvision(image, SIZE, interpolation))
    assert bool(runs) == (dtype is torch.uint8 or kind == "Mask" or interpolation != "bicubic")


@pytest.mark.parametrize("match", [None, "pillow"])
def test_the_masks_of_no_objects(match):
    masks = tv_tensors.Mask(torch.zeros(0, 30, 40, dtype=torch.bool))
    assert_same(rf.resize(masks, SIZE, match=match), by_torchvision(masks, SIZE, "nearest"))


def test_boxes_follow_their_picture():
    boxes = tv_tensors.BoundingBoxes([[4.0, 6, 20, 30]], format="XYXY", canvas_size=(30, 40))
    ours = rf.resize(boxes, 15)
    assert (type(ours), ours.canvas_size, ours.tolist()) == (type(boxes), (15, 20), [[2, 3, 10, 15]])


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.float16, torch.int16])
@pytest.mark.parametrize("antialias", [True, False])
def test_filters_on_other_dtypes_go_to_torchvision(runs, dtype, antialias):
    tensor = tensor_noise(3, 30, 40).to(dtype)
    expected = by_torchvision(tensor, SIZE, "bicubic", antialias=antialias)
    assert_same(rf.resize(tensor, SIZE, "bicubic", antialias=antialias), expected)
    assert_same(
        rf.resize(tensor.movedim(0, -1), SIZE, "bicubic", None, antialias, layout="HWC"), expected.movedim(0, -1)
    )
    flat = by_torchvision(tensor[:1], SIZE, "bicubic", antialias=antialias)[0]
    assert_same(rf.resize(tensor[0], SIZE, "bicubic", antialias=antialias), flat)
    assert not runs


def test_a_tv_tensor_that_is_handed_over_keeps_its_kind_in_any_layout():
    assert type(rf.resize(tv_tensors.Image(torch.rand(30, 40, 3)), SIZE, layout="HWC")) is tv_tensors.Image


@pytest.mark.parametrize("kind", [torch.as_tensor, tv_tensors.Image])
@pytest.mark.parametrize("dtype", [torch.uint8, torch.float32])
def test_an_unchanged_size_still_gives_new_memory(kind, dtype):
    image = kind(tensor_noise(3, 30, 40).to(dtype))
    ours = rf.resize(image, (30, 40))
    assert_same(ours, image)
    assert ours.data_ptr() != image.data_ptr()


@pytest.mark.parametrize("option", [{"interpolation": "box"}, {"match": "pillow"}, {"alpha": True}, {"out": 1}])
def test_what_torchvision_cannot_honour_is_an_error(option):
    with pytest.raises(ValueError, match=f"resized by torchvision.*drop {next(iter(option))}"):
        rf.resize(torch.rand(4, 30, 40).double(), SIZE, **option)


def test_another_device_goes_to_torchvision():
    ours = rf.resize(torch.empty(3, 30, 40, dtype=torch.uint8, device="meta"), SIZE, "nearest")
    assert (ours.device.type, ours.shape) == ("meta", (3, *SIZE))


def test_the_default_device_does_not_move_the_result():
    tensor = tensor_noise(3, 30, 40)
    with torch.device("meta"):
        ours = rf.resize(tensor, SIZE)
    assert_same(ours, by_torchvision(tensor, SIZE, "bilinear"))


@pytest.mark.parametrize("interpolation", ["nearest", "bilinear"])
def test_gradients_flow_both_ways(interpolation):
    tensor, forward = torch.rand(3, 30, 40, requires_grad=True), torch.autograd.forward_ad
    ours, theirs = (resize(tensor, SIZE, interpolation).sum() for resize in (rf.resize, by_torchvision))
    assert_same(torch.autograd.grad(ours, tensor)[0], torch.autograd.grad(theirs, tensor)[0])
    with forward.dual_level():
        dual = forward.make_dual(tensor.detach(), torch.ones(3, 30, 40))
        tangent = forward.unpack_dual(rf.resize(dual, SIZE, interpolation, antialias=False)).tangent
    torch.testing.assert_close(tangent, torch.ones(3, *SIZE))


def test_autograd_notices_a_write_to_out():
    out, weight = torch.ones(3, *SIZE), torch.ones(1, requires_grad=True)
    loss = (out * weight).sum()
    rf.resize(torch.rand(3, 30, 40), SIZE, "nearest", out=out)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_inference_mode_runs_the_kernels(runs):
    with torch.inference_mode():
        tensor, out = tensor_noise(3, 30, 40), torch.empty(3, *SIZE, dtype=torch.uint8)
        rf.resize(tensor, SIZE, out=out)
    runs.take()
    assert_same(out, by_torchvision(tensor, SIZE, "bilinear"))


def test_a_lazy_conjugate_is_not_read_as_its_memory():
    tensor = torch.complex(torch.rand(1, 4, 4), torch.rand(1, 4, 4)).conj().imag
    assert tensor.is_neg()
    assert_same(rf.resize(tensor, (2, 2), "nearest"), tensor[:, ::2, ::2].resolve_neg())


class Resize(torch.nn.Module):
    def forward(self, tensor):
        return rf.resize(tensor, SIZE, "bicubic")


RECORDERS = {
    "trace": lambda sample: torch.jit.trace(Resize(), sample),
    "compile": lambda sample: torch.compile(Resize(), backend="eager"),
    "compile as one graph": lambda sample: torch.compile(Resize(), backend="eager", fullgraph=True),
    "export": lambda sample: torch.export.export(Resize(), (sample,)).module(),
    "vmap": lambda sample: torch.vmap(Resize()),
}


@pytest.mark.filterwarnings("ignore")  # torch's own, about tracing and about slow batching rules
@pytest.mark.parametrize("recorder", RECORDERS)
def test_what_torch_records_holds_for_other_pixels(runs, recorder):
    torch.compiler.reset()
    sample, other = tensor_noise(2, 3, 30, 40), tensor_noise(2, 3, 30, 40, seed=2)
    recorded = RECORDERS[recorder](sample)
    recorded(sample)
    runs.clear()  # trace checks itself against a plain call
    assert_same(recorded(other), by_torchvision(other, SIZE, "bicubic"))
    assert not runs


def test_labels_over_24_bits_are_kept():
    mask = torch.full((30, 40), 2**24 + 1)
    assert_same(rf.resize(mask, SIZE, "nearest"), torch.full(SIZE, 2**24 + 1))


def test_an_empty_batch():
    assert_same(rf.resize(tensor_noise(0, 3, 30, 40), SIZE), tensor_noise(0, 3, *SIZE))


def test_a_tensor_that_looks_channels_last_is_an_error():
    with pytest.raises(ValueError, match="pass layout='HWC'"):
        rf.resize(tensor_noise(40, 50, 3), SIZE)


def test_a_result_too_large_for_memory():
    with pytest.raises(MemoryError, match=r"\(300, 1048576, 1048576\) needs 329,853,488,332,800 bytes"):
        rf.resize(tensor_noise(300, 9, 9), (1 << 20, 1 << 20))


def test_a_wrong_out_is_refused_untouched():
    tensor = tensor_noise(3, 30, 40)
    for out, message in [
        (tensor_noise(3, 13, 11), "shape"),
        (torch.zeros(3, *SIZE), "dtype"),
        (tensor_noise(1, *SIZE).expand(3, -1, -1), "share memory"),
        (tensor[:, :11, :13], "overlaps"),
    ]:
        before = out.clone()
        with pytest.raises(ValueError, match=message):
            rf.resize(tensor, SIZE, out=out)
        assert_same(out, before)
    with pytest.raises(ValueError, match="dense CPU tensor"):
        rf.resize(tensor, SIZE, out=torch.empty(3, *SIZE, dtype=torch.uint8, device="meta"))
    with pytest.raises(TypeError, match="pass a tensor"):
        rf.resize(tensor, SIZE, out=noise(3, *SIZE))
