"""Uses a store as applications do. It copies ./tree to the bucket "tree", and that to ./back."""

import contextlib
import datetime
import os
import pathlib

import boto3
import urllib3
from boto3.s3.transfer import TransferConfig
from botocore.exceptions import ClientError

s3 = boto3.client("s3", endpoint_url=os.environ["AWS_ENDPOINT_URL"])
browser = urllib3.PoolManager(retries=False)
IN_PARTS = TransferConfig(multipart_threshold=5 << 20, multipart_chunksize=5 << 20)


def same(got, want):
    if got != want:
        raise AssertionError(f"got {got!r:.300}, want {want!r:.300}")


@contextlib.contextmanager
def refused(code):
    try:
        yield
    except ClientError as error:
        same(error.response["Error"]["Code"], code)
    else:
        raise AssertionError(f"it succeeded, want {code}")


def read(**request):
    return s3.get_object(**request)["Body"].read()


def transfer():
    s3.create_bucket(Bucket="tree")
    for path in pathlib.Path("tree").rglob("*"):
        if path.is_file():
            s3.upload_file(path, "tree", str(path.relative_to("tree")), Config=IN_PARTS)
    for page in s3.get_paginator("list_objects_v2").paginate(Bucket="tree", PaginationConfig={"PageSize": 7}):
        for entry in page["Contents"]:
            path = pathlib.Path("back", entry["Key"])
            path.parent.mkdir(parents=True, exist_ok=True)
            s3.download_file("tree", entry["Key"], path, Config=IN_PARTS)
    large = s3.get_object_attributes(Bucket="tree", Key="large", ObjectAttributes=["ObjectParts"])
    same(large["ObjectParts"]["TotalPartsCount"], 3)
    same(read(Bucket="tree", Key="large", PartNumber=3), pathlib.Path("tree/large").read_bytes()[10 << 20 :])


def versions_and_lock():
    s3.create_bucket(Bucket="vault", ObjectLockEnabledForBucket=True)
    at = {"Bucket": "vault", "Key": "ledger"}
    until = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(days=1)
    first = s3.put_object(**at, Body=b"first", ObjectLockMode="GOVERNANCE", ObjectLockRetainUntilDate=until)
    with refused("PreconditionFailed"):
        s3.put_object(**at, Body=b"lost", IfNoneMatch="*")
    s3.put_object(**at, Body=b"second", IfMatch=first["ETag"])
    marker = s3.delete_object(**at)
    with refused("NoSuchKey"):
        read(**at)
    s3.delete_object(**at, VersionId=marker["VersionId"])
    same(read(**at), b"second")
    with refused("AccessDenied"):
        s3.delete_object(**at, VersionId=first["VersionId"])
    same(read(**at, VersionId=first["VersionId"]), b"first")
    s3.delete_object(**at, VersionId=first["VersionId"], BypassGovernanceRetention=True)
    same(len(s3.list_object_versions(Bucket="vault")["Versions"]), 1)


def customer_keys():
    s3.create_bucket(Bucket="secret")
    key = {"SSECustomerAlgorithm": "AES256", "SSECustomerKey": b"k" * 32}
    s3.upload_file("tree/large", "secret", "large", ExtraArgs=dict(key), Config=IN_PARTS)
    across_parts = read(Bucket="secret", Key="large", Range="bytes=5000000-5999999", **key)
    same(across_parts, pathlib.Path("tree/large").read_bytes()[5_000_000:6_000_000])
    with refused("InvalidRequest"):
        read(Bucket="secret", Key="large")


def browser_uploads():
    s3.create_bucket(Bucket="inbox")
    origin = "https://app.example"
    s3.put_bucket_cors(Bucket="inbox", CORSConfiguration={"CORSRules": [{"AllowedOrigins": [origin], "AllowedMethods": ["POST"]}]})
    form = s3.generate_presigned_post("inbox", "${filename}", Conditions=[["content-length-range", 0, 10]])
    for body, status in (b"hello", 204), (b"hello world", 400):
        reply = browser.request("POST", form["url"], fields={**form["fields"], "file": ("a b.txt", body)}, headers={"Origin": origin})
        same((reply.status, reply.headers.get("Access-Control-Allow-Origin")), (status, origin))
    link = s3.generate_presigned_url("get_object", {"Bucket": "inbox", "Key": "a b.txt", "ResponseContentType": "text/csv"})
    reply = browser.request("GET", link)
    same((reply.data, reply.headers["Content-Type"]), (b"hello", "text/csv"))


transfer()
versions_and_lock()
customer_keys()
browser_uploads()
