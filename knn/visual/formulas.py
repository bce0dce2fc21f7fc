"""The Typst sources of the formulas that several scenes show. Pass one to `Formula`."""

NORM = "norm(point(bold(x)) - bold(x)_i)"
"""The notation for the distance from the grey point to dot i."""
DISTANCE = f"{NORM} = sqrt(sum_(q=1)^d (measure(x_q - x_(i q)))^2)"
"""The definition of the Euclidean distance over d features."""
NEIGHBOUR_SET = "I_k (point(bold(x)))"
"""The notation for the indices of the grey point's k nearest neighbours."""
VOTE = f'point(hat(y)) = op("mode")(y_i : i in {NEIGHBOUR_SET})'
"""The classification rule: the most common class among the neighbours."""
STANDARDISATION = 'term("over", term("gap", x_q - mu_q) / measure(sigma_q))'
"""A standardised feature. The term "gap" is the numerator, and "over" the rest of the fraction."""
AVERAGE = f"point(hat(y)) = 1/k sum_(i in {NEIGHBOUR_SET}) y_i"
"""The regression rule: the mean of the neighbours' values."""
