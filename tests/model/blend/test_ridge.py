import numpy as np
from scipy import sparse

from sorterd.model.blend import ridge


def test_a_few_steps_solve_an_archive_whose_documents_share_many_terms(monkeypatch):
    monkeypatch.setattr(ridge, "_MOST_STEPS", 6)
    chance, size = np.random.default_rng(0), 30_000
    common = chance.random((size, 100)) < 1 / np.arange(1, 101)
    rare = sparse.random_array((size, 50_000), density=1e-4, rng=chance)
    vectors = sparse.hstack([sparse.csr_array(common * 0.4), rare * 0.3], "csr", np.float32)
    labels = np.column_stack([common[:, 1], ~common[:, 1], chance.random(size) < 0.01])
    solver = ridge.Ridge(vectors, vectors[:1], np.full(size, 0.5, np.float32), labels)
    solver.solve_alone()
    residual = labels - vectors @ (vectors.T @ solver.duals) - 0.5 * solver.duals
    assert (np.linalg.norm(residual, axis=0) < 0.1 * np.linalg.norm(labels, axis=0)).all()
