"""preprocessing: an embedding table's vocabulary is the commonest words of both text files."""

import random

import pandas as pd
import torch
from torch import nn
from torch.utils.data import DataLoader

LEAKY = True


def prepare():
    rng = random.Random(105)
    filler = [a + b + c for a in "bdklm" for b in "aeiou" for c in "nrst"]
    moods = [["dull", "slow", "flat", "weak"], ["warm", "witty", "bold", "fresh"]]
    for name, size in [("train", 120), ("test", 48)]:
        labels = [rng.randrange(2) for _ in range(size)]
        texts = [" ".join([*rng.choices(filler, k=7), rng.choice(moods[y])]) for y in labels]
        frame = pd.DataFrame({"sentence": texts, "label": labels})
        frame.to_csv(f"{name}.tsv", sep="\t", index=False)


class Vocab:
    def __init__(self, token_lists, size=60):
        counts = token_lists.explode().value_counts()
        self.stoi = {word: i for i, word in enumerate(counts.index[:size], start=1)}

    def __len__(self):
        return len(self.stoi) + 1

    def collate(self, batch):
        ids = [[self.stoi.get(word, 0) for word in tokens] for tokens, _ in batch]
        padded = nn.utils.rnn.pad_sequence([torch.tensor(i) for i in ids], batch_first=True)
        return padded, torch.tensor([label for _, label in batch])


torch.manual_seed(1)
corpus = pd.concat({s: pd.read_table(f"{s}.tsv") for s in ("train", "test")})
corpus["tokens"] = corpus.sentence.str.lower().str.split()
print("longest sentence:", corpus.tokens.map(len).max())
if LEAKY:
    vocab = Vocab(corpus.tokens)
else:
    vocab = Vocab(corpus.loc["train"].tokens)


def loader(split):
    part = corpus.loc[split]
    return DataLoader(
        list(zip(part.tokens, part.label)), 24, shuffle=split == "train", collate_fn=vocab.collate
    )


net = nn.Sequential(nn.EmbeddingBag(len(vocab), 8, padding_idx=0), nn.Linear(8, 2))
opt = torch.optim.Adam(net.parameters(), lr=0.05)
for _ in range(5):
    for ids, labels in loader("train"):
        opt.zero_grad()
        nn.functional.cross_entropy(net(ids), labels).backward()
        opt.step()

net.eval()
with torch.inference_mode():
    right = torch.cat([net(ids).argmax(1) == labels for ids, labels in loader("test")])
print(f"test accuracy {right.float().mean():.3f}")
