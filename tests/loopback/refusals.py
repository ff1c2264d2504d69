"""How Discord says no, and the limits on what a bot may send."""

import re

FILE_BYTES = 10 * 2**20


class Refusal(Exception):
    def __init__(self, status, code, message):
        super().__init__(message)
        self.status, self.code, self.message = status, code, message


def require(condition, problem):
    if not condition:
        raise Refusal(400, 50035, f"Invalid Form Body: {problem}")


def _fits(text, longest, name, shortest=0):
    # Counted in UTF-16 units, the stricter of the two ways that Discord counts.
    length = len((text or "").encode("utf-16-le")) // 2
    require(shortest <= length <= longest, f"{name} has {length} characters")
    return length


def check_message(content, embeds, components, files, file_bytes):
    _fits(content, 2000, "content")
    require(len(embeds) <= 10 and len(files) <= 10, "too many embeds or files")
    require(sum(map(_check_embed, embeds)) <= 6000, "embeds exceed 6000 characters")
    check_components(components)
    if sum(map(len, files.values())) > file_bytes:
        raise Refusal(413, 40005, "Request entity too large")
    if not (content.strip() or embeds or files or components):
        raise Refusal(400, 50006, "Cannot send an empty message")


def _check_embed(embed):
    fields = embed.get("fields", [])
    require(len(fields) <= 25, "too many fields")
    return (
        _fits(embed.get("title"), 256, "title")
        + _fits(embed.get("description"), 4096, "description")
        + _fits(embed.get("footer", {}).get("text"), 2048, "footer")
        + sum(_fits(f["name"], 256, "name") + _fits(f["value"], 1024, "value") for f in fields)
    )


def items_of(rows):
    return [item for row in rows for item in row.get("components") or [row.get("component", row)]]


def check_components(rows):
    require(len(rows) <= 5, "too many rows")
    require(all(len(row.get("components", [])) <= 5 for row in rows), "too many in a row")
    ids = [item["custom_id"] for item in items_of(rows) if "custom_id" in item]
    require(len(ids) == len(set(ids)), "custom_id is duplicated")
    for item in items_of(rows):
        _fits(item.get("custom_id"), 100, "custom_id")
        _fits(item.get("label"), 45 if item["type"] == 4 else 80, "label")
        _fits(item.get("placeholder"), 150, "placeholder")
        _fits(item.get("value"), item.get("max_length", 4000), "value")
        if item["type"] == 3:
            require(1 <= len(item["options"]) <= 25, "a menu holds 1 to 25 options")
            values = [option["value"] for option in item["options"]]
            require(len(values) == len(set(values)), "an option's value is duplicated")
            for option in item["options"]:
                _fits(option["label"], 100, "option label", 1)
                _fits(option["value"], 100, "option value", 1)
                _fits(option.get("description"), 100, "option description")


def check_modal(modal):
    _fits(modal["title"], 45, "title", 1)
    for row in modal["components"]:
        _fits(row.get("label"), 45, "label")
    check_components(modal["components"])


def check_choices(choices):
    require(len(choices) <= 25, "too many choices")
    for choice in choices:
        _fits(choice["name"], 100, "choice name", 1)
        _fits(str(choice["value"]), 100, "choice value")


def check_command(command):
    require(_check_option(command, slash=command.get("type", 1) == 1) <= 8000, "command too long")


def _check_option(option, slash=True):
    length = _fits(option["name"], 32, "name", 1)
    if slash:
        require(re.fullmatch(r"[-_a-z0-9]+", option["name"]), f"bad name {option['name']}")
        length += _fits(option["description"], 100, f"description of {option['name']}", 1)
    check_choices(option.get("choices", []))
    require(len(option.get("options", [])) <= 25, "too many options")
    return length + sum(map(_check_option, option.get("options", [])))
