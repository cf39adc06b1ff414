"""t.S/Echo on grpcio, for whichever .proto files the folder holds. Its reflection can have the gaps of real servers.

It writes `set.binpb` and then `port`. Each answer's metadata has the request's bytes as `x-sent`, and as `x-canonical`
the bytes that Google's library makes of the same message.
"""

import argparse
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc
from grpc_tools import protoc

parser = argparse.ArgumentParser()
parser.add_argument("--compression", default="NoCompression")
parser.add_argument("--hide", default="", help="a file that reflection does not know")
parser.add_argument("--misname", default="", help="a file that reflection knows by another name")
parser.add_argument("--no-imports", action="store_true", help="reflection lists no file's imports")
parser.add_argument("--all-proto3", action="store_true", help="reflection calls every file proto3, as Node's does")
parser.add_argument("--error", type=int, default=5, help="the code with which reflection says that it lacks a file")
options = parser.parse_args()

well_known = Path(protoc.__file__).parent / "_proto"
sources = [str(path) for path in Path().glob("*.proto")]
if protoc.main(["protoc", "-I.", f"-I{well_known}", "--descriptor_set_out=set.binpb", "--include_imports", *sources]):
    sys.exit("protoc failed")
pool = descriptor_pool.DescriptorPool()
files = {}
for file in descriptor_pb2.FileDescriptorSet.FromString(Path("set.binpb").read_bytes()).file:
    pool.Add(file)
    files[file.name] = file
    if options.no_imports:
        del file.dependency[:]
    if options.all_proto3:
        file.syntax = "proto3"
    if file.name == options.misname:
        file.name = f"vendor/{file.name}"
files.pop(options.hide, None)
Request = message_factory.GetMessageClass(pool.FindMethodByName("t.S.Echo").input_type)


def echo(request: bytes, context: grpc.ServicerContext) -> bytes:
    canonical = Request.FromString(request).SerializeToString()
    context.set_trailing_metadata([("x-sent", request.hex()), ("x-canonical", canonical.hex())])
    return canonical


class Reflection(reflection_pb2_grpc.ServerReflectionServicer):
    def ServerReflectionInfo(
        self, requests: Iterator[reflection_pb2.ServerReflectionRequest], context: grpc.ServicerContext
    ) -> Iterator[reflection_pb2.ServerReflectionResponse]:
        for request in requests:
            if request.file_containing_symbol:
                found = files.get(pool.FindFileContainingSymbol(request.file_containing_symbol).name)
            else:
                found = next((file for file in files.values() if file.name == request.file_by_filename), None)
            response = reflection_pb2.ServerReflectionResponse()
            if found:
                response.file_descriptor_response.file_descriptor_proto.append(found.SerializeToString())
            else:
                response.error_response.error_code = options.error
            yield response


service = grpc.method_handlers_generic_handler("t.S", {"Echo": grpc.unary_unary_rpc_method_handler(echo)})
server = grpc.server(ThreadPoolExecutor(4), [service], compression=grpc.Compression[options.compression])
reflection_pb2_grpc.add_ServerReflectionServicer_to_server(Reflection(), server)
port = server.add_insecure_port("127.0.0.1:0")
server.start()
Path("port").write_text(f"{port}\n")
# The test holds the other end, so the server cannot outlive it.
sys.stdin.read()
server.stop(None)
