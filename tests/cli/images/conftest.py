import pytest


@pytest.fixture
def saved(tmp_path):
    def save(image, name, *format_name, **options):
        image.save(tmp_path / name, *format_name, **options)
        return tmp_path / name

    return save


@pytest.fixture
def written(tmp_path):
    def write(data, name="a"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return write
