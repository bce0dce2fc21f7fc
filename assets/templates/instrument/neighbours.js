// The one thing that the page computes. At equal distance the lower index comes first.
// As in the model, squares within one part in 10¹⁰ are equal, so that rounding settles no tie.

function takeBallot({ points, labels }, [x, y], k) {
  const squares = points.map(([across, up]) => (x - across) * (x - across) + (y - up) * (y - up));
  const order = [...squares.keys()].sort((one, other) => {
    const gap = squares[one] - squares[other];
    return Math.abs(gap) > 1e-10 * Math.max(squares[one], squares[other]) ? gap : 0;
  });
  const neighbours = order.slice(0, k);
  const votes = [0, 1].map((label) => neighbours.filter((dot) => labels[dot] === label).length);
  return { neighbours, votes, winner: votes[1] > votes[0] ? 1 : 0 };
}
