"""The questions to the teacher and its replies, as files of OpenAI's Batch API. So none is paid for twice."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from dcproxy.config.build import TeacherSettings
from dcproxy.console.progress import Progress
from dcproxy.errors import DcproxyError, InputError
from dcproxy.wire.connection import Connection, ConnectionOptions

_PATH = "/chat/completions"
_TRIES = 3
# Fewer than any tokenizer is likely to give, so that an estimate errs on the safe side.
BYTES_PER_TOKEN = 3
_Reply = TypeVar("_Reply")


class RepliesWanted(DcproxyError):
    """The run goes on once someone has answered a file of requests."""


class BadReply(ValueError):
    """It says what is wrong with a reply."""


@dataclass(frozen=True)
class Question:
    instruction: str
    data: dict[str, Any]
    reply_tokens: int


class _Endpoint(Connection):
    retries = 2
    tls_advice = "for a private CA, set build.learn.teacher.ca_file"
    credentials_advice = "check build.learn.teacher.api_key"


class Ledger:
    """A request's id is the run's, the question's name and the number of the try."""

    def __init__(self, folder: Path, run: str, settings: TeacherSettings, progress: Progress) -> None:
        self.folder, self._run, self._settings, self._progress = folder, run, settings, progress
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._requests = dict(self._lines("requests"))
        self._responses = dict(self._lines("responses"))
        if settings.url:  # One that failed is written anew, since the settings may have been at fault.
            self._requests = {name: each for name, each in self._requests.items() if name in self._responses}

    def ask(
        self, questions: Mapping[str, Question], read: Callable[[dict[str, Any], str], _Reply]
    ) -> list[_Reply]:
        """The usable replies. `read` gets a question's data as it was first sent, and the reply's text.

        A reply that it refuses is asked for again, as far as the limits allow.
        """
        replies, waiting = [], dict(questions)
        for attempt in range(1, _TRIES + 1):
            ids = {f"{self._run}-{name}-{attempt}": name for name in waiting}
            for each in self._post({each: waiting[name] for each, name in ids.items()}):
                data = msgspec.json.decode(self._requests[each]["body"]["messages"][1]["content"])
                try:
                    replies.append(read(data, _text_of(self._responses[each])))
                    del waiting[ids[each]]
                except BadReply as fault:
                    self._progress(f"Warning: the teacher's reply to {each} is not used: {fault}")
        return replies

    def _post(self, questions: Mapping[str, Question]) -> list[str]:
        """The ids of those that are within the limits, once each of them has a response."""
        new = []
        for each, question in questions.items():
            if each not in self._requests:
                self._requests[each] = self._request(each, question)
                if self._is_over_limits():
                    del self._requests[each]
                    self._progress(f"Warning: {each} is not asked: the teacher's calls or tokens are used up")
                    break
                new.append(each)
        if new:
            number = 1 + max((_number(file) for file in self.folder.glob("requests-*.jsonl")), default=0)
            lines = (msgspec.json.encode(self._requests[each]) + b"\n" for each in new)
            (file := self.folder / f"requests-{number}.jsonl").write_bytes(b"".join(lines))
            self._requests |= {each: self._requests[each] | {"file": file.name} for each in new}
        asked = [each for each in questions if each in self._requests]
        if unanswered := [each for each in asked if not self._is_answered(each)]:
            (self._send if self._settings.url else self._hand_over)(unanswered)
        return asked

    def _request(self, name: str, question: Question) -> dict[str, Any]:
        messages = [
            {"role": "system", "content": question.instruction},
            {"role": "user", "content": msgspec.json.encode(question.data).decode()},
        ]
        body = {
            "model": self._settings.model,
            "messages": messages,
            "max_completion_tokens": question.reply_tokens,
        }
        return {"custom_id": name, "method": "POST", "url": f"/v1{_PATH}", "body": body}

    def _is_answered(self, name: str) -> bool:
        """A reply from a chat window may be a text file of the request's name."""
        if name not in self._responses and (file := self.folder / f"{name}.txt").exists():
            choice = {"message": {"content": _read(file)}}
            self._responses[name] = {"response": {"body": {"choices": [choice]}}}
        return name in self._responses

    def _hand_over(self, unanswered: list[str]) -> None:
        requests = self._requests[unanswered[0]]["file"]
        raise RepliesWanted(
            f"{self.folder / requests} has {len(unanswered):,} unanswered, from {unanswered[0]} on. "
            f"Save the replies beside it as {requests.replace('requests', 'responses')}, "
            "or each as CUSTOM_ID.txt, and run the same command again."
        )

    def _send(self, unanswered: list[str]) -> None:
        settings = self._settings
        key = {"Authorization": f"Bearer {settings.api_key.get_secret_value()}"} if settings.api_key else {}
        options = settings.model_dump(include={"ca_file", "timeout_seconds"}) | {"headers": key}
        url = str(settings.url).rstrip("/").removesuffix(_PATH) + _PATH
        with closing(_Endpoint(url, ConnectionOptions.model_validate(options))) as endpoint:
            for each in unanswered:
                self._progress(f"Asking the teacher: {each}")
                request = self._requests[each]
                body = endpoint.call("POST", endpoint.address, json=request["body"])
                self._responses[each] = {"custom_id": each, "response": {"status_code": 200, "body": body}}
                with (self.folder / request["file"].replace("requests", "responses")).open("ab") as file:
                    file.write(msgspec.json.encode(self._responses[each]) + b"\n")

    def _is_over_limits(self) -> bool:
        """A request counts as the most that it can cost."""
        bodies = [each["body"] for name, each in self._requests.items() if name.startswith(f"{self._run}-")]
        sent = sum(len(message["content"].encode()) for body in bodies for message in body["messages"])
        tokens = sent // BYTES_PER_TOKEN + sum(body["max_completion_tokens"] for body in bodies)
        return len(bodies) > self._settings.calls or tokens > self._settings.tokens

    def _lines(self, kind: str) -> Iterator[tuple[str, dict[str, Any]]]:
        for file in sorted(self.folder.glob(f"{kind}-*.jsonl"), key=_number):
            for number, line in enumerate(_read(file).split("\n"), 1):
                try:
                    if line.strip():
                        yield (entry := msgspec.json.decode(line))["custom_id"], entry | {"file": file.name}
                except (ValueError, LookupError, TypeError):
                    raise InputError(f"{file}: line {number} is no JSON object with a custom_id") from None


def _read(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{file}: is not UTF-8; save it again in that encoding") from None


def _number(file: Path) -> int:
    return int(digits) if (digits := file.stem.rpartition("-")[2]).isdecimal() else 0


def _text_of(response: dict[str, Any]) -> str:
    try:
        choice = response["response"]["body"]["choices"][0]
        message, ending = choice["message"], choice.get("finish_reason")
        if ending == "length":
            raise BadReply("it was cut off")
        if ending == "content_filter" or message.get("refusal"):
            raise BadReply("the teacher refused")
        text: str = message["content"].rpartition("</think>")[2]
    except (LookupError, TypeError, AttributeError):
        raise BadReply("it is an error, or no chat completion") from None
    return text
