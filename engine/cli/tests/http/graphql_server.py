"""Serves the schema of the GraphQL recipe with Ariadne."""

import itertools
import sys
from pathlib import Path

import uvicorn
from ariadne import MutationType, ObjectType, QueryType, make_executable_schema
from ariadne.asgi import GraphQL

Book = dict[str, str]

books: dict[str, Book] = {}
indexed: set[str] = set()
ids = itertools.count(1)
query, mutation, book = QueryType(), MutationType(), ObjectType("Book")


@query.field("book")
def find(*_: object, id: str) -> Book:
    if id not in books:
        raise LookupError("there is no such book")
    return books[id]


@query.field("books")
def search(*_: object, title: str) -> list[Book]:
    return [found for found in books.values() if title in found["title"]]


@mutation.field("addBook")
def add(*_: object, title: str) -> Book:
    id = str(next(ids))
    books[id] = {"id": id, "title": title}
    if title == "fails late":
        raise RuntimeError("the book was stored, but not announced")
    return books[id]


@mutation.field("removeBook")
def remove(*_: object, id: str) -> bool:
    return books.pop(id, None) is not None


@book.field("shelf")
def shelf(found: Book, *_: object) -> str:
    if found["id"] not in indexed:
        indexed.add(found["id"])
        raise LookupError("the book is not indexed yet")
    return "A"


schema = make_executable_schema(Path(sys.argv[1]).read_text(), query, mutation, book)
uvicorn.run(GraphQL(schema, execute_get_queries=True), host="127.0.0.1", port=0, lifespan="off")
