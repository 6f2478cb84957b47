"""Questions to stored folders, in calls that every release has."""

import preptensor

ESSAY = "She depends from the thinga today. One cup of the thingb today."
SENTENCES = "She depends a cup on the thinga. She deals a need for the thingb. She sees a box, near the thingc."


def answers(folder, without_judge=()):
    def rounded(ranking):
        return [[word, round(score, 2)] for word, score in ranking]

    found = {}
    for name in ("counts", "bare-counts"):
        counts = preptensor.Counts(folder / name)
        found[name] = [counts.count("cup", "of", "thinga"), int(counts.slice("on").sum()), counts.shape[2]]
    for name in ("model", "weighted", "word2vec"):
        model = preptensor.Model(folder / name)
        found[name] = [rounded(model.similar("cup", 2)), rounded(model.join("depends", "thinga", 2))]
    for name in ("corrector", "counts"):
        suggestions = preptensor.Corrector(folder / name, *without_judge).suggest(ESSAY, 0.01)
        found[f"correct by {name}"] = rounded((one.suggestion, one.confidence) for one in suggestions)
    found["attacher"] = rounded(preptensor.Attacher(folder / "attacher").attach(["depends", "cup"], "on", "thinga"))
    found["learned"] = list(map(str, preptensor.Parser(folder / "learned").parse(SENTENCES)))
    found["with the tensor"] = list(map(str, preptensor.Parser(folder / "learned", folder / "model").parse(SENTENCES)))
    found["collins"] = str(preptensor.Parser(folder / "collins").parse(SENTENCES)[0])
    found["report"] = preptensor.Report(folder / "report").metrics["f1"]
    return found
