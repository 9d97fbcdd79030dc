"""Does CountVectorizer lose a vocabulary that is given as a list? Prints one line of JSON.

This script needs only scikit-learn, and runs on Python 2.7 too, so that it can try old releases:

    OTHER_PYTHON list_probe.py >> list_probe.jsonl

The `versions` table shows each line of that file, and runs the script on the installed release.
"""

import datetime
import hashlib
import json
import platform
import warnings

import numpy as np
import sklearn
from sklearn.feature_extraction.text import CountVectorizer

TEXTS = ["3x + 2y = 12", "12 - x = 7", "40 / y = 12"]
VOCABULARIES = {
    "mixed": ["+", "-", "/", "12", "2", "3", "40", "7", "=", "x", "y"],
    "characters": ["+", "-", "/", "0", "1", "2", "3", "4", "7", "=", "x", "y"],
}

if __name__ == "__main__":
    counts = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        for tokens, words in VOCABULARIES.items():
            columns = {word: column for column, word in enumerate(words)}
            for container, vocabulary in [("list", words), ("dict", columns)]:
                matrix = CountVectorizer(vocabulary=vocabulary).fit_transform(TEXTS)
                counts[tokens + ", " + container] = int(matrix.sum())
    with open(__file__) as script:  # noqa: PTH123 (Python 2 has no pathlib)
        script_hash = hashlib.sha256(script.read().encode()).hexdigest()[:16]
    record = {
        "scikit-learn": sklearn.__version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "date": datetime.date.today().isoformat(),
        "script": script_hash,
        "counts": counts,
        "warnings": sum(issubclass(warning.category, UserWarning) for warning in caught),
    }
    print(json.dumps(record, sort_keys=True))
