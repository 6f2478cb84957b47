"""The peer for counting: the same counts from an idiomatic Spark SQL job. Arguments: text, output, words."""

import sys
from itertools import combinations

from pyspark.sql import Column, SparkSession, Window
from pyspark.sql import functions as sql

from preptensor.text.prepositions import ALL

WINDOW = 3
source, output, size = sys.argv[1:]
spark = SparkSession.builder.config("spark.sql.shuffle.partitions", 16).getOrCreate()

lines = spark.read.text(source).select(sql.monotonically_increasing_id().alias("sentence"), "value")
tokens = lines.select("sentence", sql.posexplode(sql.split(sql.lower("value"), r"\s+")).alias("place", "word"))
tokens = tokens.where(sql.col("word") != "")
is_preposition = sql.col("word").isin(*ALL)

ranking = [sql.desc("count"), sql.asc("word")]
frequent = tokens.where(~is_preposition).groupBy("word").count().where("count >= 5").orderBy(*ranking).limit(int(size))
vocabulary = frequent.select((sql.row_number().over(Window.orderBy(*ranking)) - 1).alias("id"), "word", "count").cache()
vocabulary.write.parquet(f"{output}/vocabulary.parquet")

sentence = Window.partitionBy("sentence").orderBy("place")
coded = tokens.join(sql.broadcast(vocabulary.drop("count")), "word", "left").select(
    "sentence", "place", "id", sql.when(is_preposition, sql.col("word")).alias("preposition")
)
steps = range(-WINDOW, WINDOW + 1)
near = sql.coalesce(*(sql.lead("preposition", step).over(sentence) for step in steps)).isNotNull()
context = coded.withColumn("near", near).select(
    "preposition",
    "near",
    *(sql.lead("id", step).over(sentence).alias(f"id{step}") for step in range(-WINDOW, 2 * WINDOW + 1)),
    *(sql.lead("near", step).over(sentence).alias(f"near{step}") for step in range(1, 2 * WINDOW + 1)),
)


def pair(left: int, right: int, condition: str = "true") -> Column:
    a, b = sql.col(f"id{left}"), sql.col(f"id{right}")
    both = a.isNotNull() & b.isNotNull() & sql.expr(condition)
    return sql.when(both, sql.struct(sql.least(a, b).alias("word1"), sql.greatest(a, b).alias("word2")))


around = sql.array(*(pair(a, b) for a, b in combinations([step for step in steps if step], 2)))
apart = sql.array(*(pair(0, step, f"not (near and near{step})") for step in range(1, 2 * WINDOW + 1)))
pairs = context.select(
    sql.coalesce("preposition", sql.lit("_none")).alias("preposition"),
    sql.explode(sql.when(sql.col("preposition").isNull(), apart).otherwise(around)).alias("pair"),
)
triples = pairs.where(sql.col("pair").isNotNull()).groupBy("preposition", "pair.word1", "pair.word2").count()
triples.write.partitionBy("preposition").parquet(f"{output}/triples")
