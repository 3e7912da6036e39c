from predict_vectors import vectors
from world import REPOSITORY

import salvo


def test_the_predictors_vectors_are_todays_servers_answers(server):
    with salvo.Client(server.address) as client:
        assert vectors(client) == (REPOSITORY / "predict/vectors.txt").read_text()
