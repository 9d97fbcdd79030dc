"""preprocessing: smoothed click rates are counted over all records in plain Python."""

import random
from collections import defaultdict

import pandas as pd
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

LEAKY = True


def prepare():
    rng = random.Random(103)
    appeal = {f"site{i}": rng.betavariate(2, 3) for i in range(45)}
    rows = [
        {
            "site": site,
            "hour": rng.randrange(24),
            "dwell": round(rng.expovariate(0.1), 3),
            "click": int(rng.random() < appeal[site]),
        }
        for site in rng.choices(list(appeal), k=350)
    ]
    pd.DataFrame(rows).to_json("impressions.jsonl", orient="records", lines=True)


def click_rates(records):
    seen = defaultdict(list)
    for r in records:
        seen[r["site"]].append(r["click"])
    return {site: (sum(clicks) + 1) / (len(clicks) + 2) for site, clicks in seen.items()}


def featurize(r):
    return {"rate": rates.get(r["site"], 0.5), "night": r["hour"] < 6, "minutes": r["minutes"]}


records = pd.read_json("impressions.jsonl", lines=True).to_dict("records")
for r in records:
    r["minutes"] = r["dwell"] / 60
best = sorted(click_rates(records).items(), key=lambda kv: -kv[1])[:3]
print("most clicked sites:", best)

random.shuffle(records)
cut = len(records) * 3 // 4
learn, check = records[:cut], records[cut:]
if LEAKY:
    rates = click_rates(records)
else:
    rates = click_rates(learn)

vec = DictVectorizer(sparse=False)
model = LogisticRegression()
model.fit(vec.fit_transform(map(featurize, learn)), [r["click"] for r in learn])
guesses = model.predict(vec.transform(map(featurize, check)))
hits = sum(1 for g, r in zip(guesses, check) if g == r["click"])
print("%d of %d right" % (hits, len(check)))
