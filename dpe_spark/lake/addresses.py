"""Local paths and object-store addresses, as Arrow, deltalake and Spark each need them."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.fs

from dpe_spark.errors import InputError


def open_address(address: str) -> tuple[pyarrow.fs.FileSystem, str]:
    """The file system and path of a local path or an object-store address."""
    if "://" not in address:
        return pyarrow.fs.LocalFileSystem(), str(Path(address).expanduser().resolve())
    refuse_credentials(address)
    try:
        return pyarrow.fs.FileSystem.from_uri(address.replace("s3a://", "s3://", 1))
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError(f"Cannot open {address}: {error}") from None


def refuse_credentials(address: str) -> None:
    """Addresses are printed and stored, so the message must not repeat this one."""
    if re.match(r"\w+://[^/]*:[^@]*@", address):
        raise InputError("An address cannot hold credentials. Put them in the environment.")


def deltalake_options() -> dict[str, str]:
    return {"allow_http": "true"} if urlsplit(_s3_endpoint()).scheme == "http" else {}


def hadoop_options() -> dict[str, str]:
    """Hadoop's S3 client does not read the endpoint from the environment, as the others do."""
    endpoint = _s3_endpoint()
    return {"fs.s3a.endpoint": endpoint, "fs.s3a.path.style.access": "true"} if endpoint else {}


def _s3_endpoint() -> str:
    return os.environ.get("AWS_ENDPOINT_URL", "")
