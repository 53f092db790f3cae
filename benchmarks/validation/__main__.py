"""Regenerate every table and figure of docs/validation.md: `make validate`."""

from benchmarks.common import fill, parse_arguments
from benchmarks.validation import audit, detection, explained, levels, power, published

# Each fills the page between the markers <!-- its_name --> and <!-- /its_name -->.
PARTS = (
    levels.false_positives,
    levels.network_kinds,
    levels.annotation_kinds,
    levels.scan_errors,
    power.power,
    power.all_terms,
    explained.explained_interval,
    explained.explained_seeds,
    audit.audit,
    detection.no_free_lunch,
    detection.detectors,
    detection.bias,
    published.lazega,
)


def main():
    parts = {part.__name__: part for part in PARTS}
    arguments = parse_arguments(__doc__, list(parts))
    for name in arguments.only:
        fill("validation.md", name, "\n\n".join(parts[name](arguments.files)))


if __name__ == "__main__":
    main()
