// Armadillo's EM from a given start: gmm_full FILE ROWS COLUMNS K ITERATIONS
// The file holds the rows as doubles. The first K are the means.
#include <armadillo>
#include <string>

int main(int, char** words) {
  const arma::uword n = std::stoul(words[2]), d = std::stoul(words[3]), k = std::stoul(words[4]);
  arma::mat data;
  data.load(words[1], arma::raw_binary);
  data.reshape(d, n);
  arma::cube covariances(d, d, k);
  covariances.each_slice() = arma::eye(d, d) * arma::var(arma::vectorise(data));

  auto best = [&](arma::uword iterations) {
    double least = arma::datum::inf;
    for (double spent = 0; spent < 1;) {
      arma::gmm_full model;
      model.set_params(data.head_cols(k).eval(), covariances, arma::rowvec(k).fill(1.0 / k).eval());
      arma::wall_clock clock;
      clock.tic();
      if (!model.learn(data, k, arma::eucl_dist, arma::keep_existing, 0, iterations, 1e-10, false))
        std::exit(1);
      const double seconds = clock.toc();
      least = std::min(least, seconds);
      spent += seconds;
    }
    return least;
  };
  const arma::uword more = std::stoul(words[5]);
  std::cout << (best(1 + more) - best(1)) / more;
}
