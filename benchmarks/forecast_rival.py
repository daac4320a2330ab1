"""The rival: what a good analyst would write in an hour, with pandas and LightGBM alone.

It learns from moments drawn evenly from the open time of finished cases. As a script, it forecasts
three quantiles for Helpdesk's open cases:  forecast_rival.py train|score LOG AS_OF MODEL
"""

import pickle
import sys
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd

MOMENTS, TREES, COMMON_ACTIVITIES = 30_000, 120, 12
COMMON_LABELS = 30  # With every value of a category, it overfits, and is up to a quarter worse.
LEAF_ROWS, LEAF_CASES, SEASONS_SPAN = 40, 8, 900
SETTINGS = {"num_leaves": 31, "learning_rate": 0.08, "feature_fraction": 0.6, "verbose": -1}


def event_features(events, attributes, activities, labels):
    """A row per event, from the columns case, activity and day. Times are still days since 1970."""
    by_case = events.groupby("case", sort=False)
    features = by_case[attributes].ffill()
    for name, common in labels.items():
        features[name] = features[name].where(features[name].isin(common))
    features["activity"] = events.activity
    features["previous"] = by_case.activity.shift()
    features["events"] = by_case.cumcount()
    features["gap"] = by_case.day.diff()
    features["since latest"] = events.day
    features["since start"] = by_case.day.transform("first")
    case = by_case.ngroup()
    for place, activity in enumerate(activities):
        features[f"since {place}"] = (
            events.day.where(events.activity == activity).groupby(case).ffill()
        )
    for name, column in list(features.items()):
        if column.dtype.kind == "M":
            features[f"since {name}"] = days(features.pop(name))
        elif column.dtype.kind not in "iuf":
            features[name] = column.astype("str").astype("category")
    return features


def days(times):
    return (times - pd.Timestamp(0, tz=times.dt.tz and "UTC")) / pd.Timedelta(days=1)


def at_moments(features, moments, seasonal):
    """The features at the given moments, one for each row."""
    since = features.filter(regex="^since ").rsub(moments, axis=0)
    features = features.assign(**since, week=moments % 7, year=moments % 365.25 * seasonal)
    return features.set_axis([f"x{place}" for place in range(features.shape[1])], axis=1)


def train(events, attributes, levels=(0.5,), seed=0):
    """A model for each level. `events` also has `finished`, for each event's case."""
    activities = events.activity.value_counts().index[:COMMON_ACTIVITIES].tolist()
    seasonal = np.ptp(events.day) > SEASONS_SPAN
    texts = [name for name in attributes if events[name].dtype.kind not in "iufM"]
    labels = {name: events[name].value_counts().index[:COMMON_LABELS] for name in texts}
    by_case = events.groupby("case", sort=False).day
    wait = ((by_case.shift(-1) - events.day).fillna(0) * events.finished).to_numpy()
    rng = np.random.default_rng(seed)
    rows = rng.choice(len(events), MOMENTS, p=wait / wait.sum())
    moments = events.day.to_numpy()[rows] + rng.random(MOMENTS) * wait[rows]
    inputs = at_moments(
        event_features(events, attributes, activities, labels).iloc[rows], moments, seasonal
    )
    left = by_case.transform("last").to_numpy()[rows] - moments
    leaf = max(LEAF_ROWS, LEAF_CASES * MOMENTS // events.case.iloc[rows].nunique())
    settings = SETTINGS | {"min_data_in_leaf": leaf, "seed": seed}
    data = lightgbm.Dataset(inputs, left)
    objectives = [
        {"objective": "l1"} if p == 0.5 else {"objective": "quantile", "alpha": p} for p in levels
    ]
    boosters = [lightgbm.train(settings | objective, data, TREES) for objective in objectives]
    return attributes, activities, labels, seasonal, dict(zip(levels, boosters, strict=True))


def forecast(model, events, now):
    """The days left for each open case, by level."""
    attributes, activities, labels, seasonal, boosters = model
    events = events[~events.finished]
    is_last = ~events.case.duplicated(keep="last")
    features = event_features(events, attributes, activities, labels)[is_last]
    inputs = at_moments(features, np.full(len(features), now), seasonal)
    left = {level: booster.predict(inputs).clip(0) for level, booster in boosters.items()}
    return pd.DataFrame(left, events.case[is_last])


def main(action, path, as_of, model_file):
    names = {"Case ID": "case", "Activity": "activity", "Complete Timestamp": "time"}
    events = pd.read_csv(path, parse_dates=["Complete Timestamp"]).rename(columns=names)
    events = events[events.time <= as_of].sort_values(["case", "time"], kind="stable")
    attributes = [name for name in events if name not in names.values() and "Variant" not in name]
    events["day"] = days(events.time)
    events["finished"] = events.groupby("case").activity.transform("last") == "Closed"
    if action == "train":
        model = train(events, attributes, (0.1, 0.5, 0.9))
        Path(model_file).write_bytes(pickle.dumps(model))
    else:
        model = pickle.loads(Path(model_file).read_bytes())
    forecast(model, events, days(pd.Series([pd.Timestamp(as_of)]))[0]).to_csv(sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
