"""Print docs/settings.md, whose table comes from the settings themselves."""

import json

from dpe_spark.settings import Settings
from dpe_spark.settings.choices import all_settings

INTRODUCTION = """\
# Settings

<!-- Written by scripts/settings_page.py. -->

The defaults come first, then `--config FILE` (TOML), then each `--set key=value`. An unknown key
is an error that suggests the nearest one.

```sh
dpe run dumps --config conf/paper.toml --set vocabulary.min_count=30
dpe role "Theresa May" --period 2018 --model paper
```

Give the same settings to every run of a model. A few are remembered until you set others: the
lake keeps `timezone` and `tagging`, a file keeps the `ingest` settings that it was read by, and a
model keeps its overrides. A single step, such as `dpe train`, builds on the model's last settings
for the steps before it.

| File | Model | What it is |
|---|---|---|
| `conf/paper.toml` | `paper` | The settings of Hennig and Wilson |
| `conf/tokens.toml` | `tokens` | Their baseline: the same, with no people |
| `conf/cluster.toml` | `default` | The defaults, with `cascade` tagging |

| Key | Default | Meaning |
|---|---|---|
"""


def page():
    rows = []
    for key, field in all_settings():
        value = Settings().model_dump(mode="json")
        for part in key.split("."):
            value = value[part]
        default = "unset" if value is None else f"`{json.dumps(value)}`"
        choices = getattr(field.annotation, "__args__", ())
        listed = ", ".join(f"`{choice}`" for choice in choices if isinstance(choice, str))
        meaning = field.description + (f" One of {listed}." if listed else "")
        rows.append(f"| `{key}` | {default} | {meaning} |\n")
    return INTRODUCTION + "".join(rows)


if __name__ == "__main__":
    print(page(), end="")
