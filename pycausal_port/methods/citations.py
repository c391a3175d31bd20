"""The papers behind each method, and behind what is read from a graph."""

_SPIRTES = "Spirtes, Glymour and Scheines (2000). Causation, Prediction, and Search. MIT Press."
_ORDER = (
    "Colombo and Maathuis (2014). Order-independent constraint-based causal structure learning. "
    "Journal of Machine Learning Research 15."
)
_ZHANG = (
    "Zhang (2008). On the completeness of orientation rules for causal discovery in the presence "
    "of latent confounders and selection bias. Artificial Intelligence 172."
)
_BOSS = (
    "Andrews, Ramsey, Sanchez-Romero, Camchong and Kummerfeld (2023). Fast scalable and accurate "
    "discovery of DAGs using the best order score search and grow shrink trees. NeurIPS."
)
_GES = (
    "Chickering (2002). Optimal structure identification with greedy search. Journal of Machine "
    "Learning Research 3."
)
_GIES = (
    "Hauser and Bühlmann (2012). Characterization and greedy learning of interventional Markov "
    "equivalence classes of directed acyclic graphs. Journal of Machine Learning Research 13."
)
_ICP = (
    "Peters, Bühlmann and Meinshausen (2016). Causal inference by using invariant prediction: "
    "identification and confidence intervals. Journal of the Royal Statistical Society B 78."
)
_COMPARISON = (
    "Kossakowski, Waldorp and van der Maas (2021). The search for causality: a comparison of "
    "different techniques for causal inference graphs. Psychological Methods 26."
)

# A method that this package introduced has the papers that it builds on, if any.
METHOD_PAPERS: dict[str, tuple[str, ...]] = {
    "pc": (_SPIRTES, _ORDER),
    "tpc": (
        _SPIRTES,
        "Andrews, Foraita, Didelez and Witte (2021). A practical guide to causal discovery with "
        "cohort data. arXiv:2108.13395.",
    ),
    "fci": (_SPIRTES, _ZHANG),
    "rfci": (
        "Colombo, Maathuis, Kalisch and Richardson (2012). Learning high-dimensional directed "
        "acyclic graphs with latent and selection variables. Annals of Statistics 40.",
    ),
    "fci_plus": (
        "Claassen, Mooij and Heskes (2013). Learning sparse causal models is not NP-hard. UAI.",
    ),
    "boss": (_BOSS,),
    "boss_fci": (
        _BOSS,
        "Ramsey, Andrews and Spirtes (2025). Efficient latent variable causal discovery: combining "
        "score search and targeted testing. arXiv:2510.04263.",
        _ZHANG,
    ),
    "boss_env": (_BOSS,),
    "fask": (
        "Ramsey and Andrews (2018). FASK with interventional knowledge recovers edges from the "
        "Sachs model. arXiv:1805.03108.",
    ),
    "ges": (_GES,),
    "gies": (_GIES,),
    "gds": (_GIES,),
    "ages": (
        "Eigenmann, Nandy and Maathuis (2017). Structure learning of linear Gaussian structural "
        "equation models with weak edges. UAI.",
    ),
    "simy": (
        "Silander and Myllymäki (2006). A simple approach for finding the globally optimal "
        "Bayesian network structure. UAI.",
    ),
    "lingam": (
        "Shimizu, Hoyer, Hyvärinen and Kerminen (2006). A linear non-Gaussian acyclic model for "
        "causal discovery. Journal of Machine Learning Research 7.",
    ),
    "direct_lingam": (
        "Shimizu et al. (2011). DirectLiNGAM: a direct method for learning a linear non-Gaussian "
        "structural equation model. Journal of Machine Learning Research 12.",
    ),
    **dict.fromkeys(("icp", "hidden_icp", "pooled_icp"), (_ICP,)),
    **dict.fromkeys(("pc_icp", "subset_hidden_icp"), (_ICP, _COMPARISON)),
    "knockouts": (),
    "dr_ffl": (
        "Pinna, Soranzo and de la Fuente (2010). From knockouts to networks: establishing direct "
        "cause-effect relationships through graph analysis. PLoS ONE 5.",
    ),
    "transwesd": (
        "Klamt, Flassig and Sundmacher (2010). TRANSWESD: inferring cellular networks with "
        "transitive reduction. Bioinformatics 26.",
    ),
    "pcmci": (
        "Runge, Nowack, Kretschmer, Flaxman and Sejdinovic (2019). Detecting and quantifying "
        "causal associations in large nonlinear time series datasets. Science Advances 5.",
    ),
    "pcmci_plus": (
        "Runge (2020). Discovering contemporaneous and lagged causal relations in autocorrelated "
        "nonlinear time series datasets. UAI.",
    ),
}
STABILITY = (
    "Meinshausen and Bühlmann (2010). Stability selection. Journal of the Royal Statistical "
    "Society B 72."
)
ADJUSTMENT = (
    "Henckel, Perković and Maathuis (2022). Graphical criteria for efficient total effect "
    "estimation via adjustment in causal linear models. Journal of the Royal Statistical Society "
    "B 84."
)
CHECKS = (
    "Textor, van der Zander, Gilthorpe, Liśkiewicz and Ellison (2016). Robust causal inference "
    "using directed acyclic graphs: the R package dagitty. International Journal of "
    "Epidemiology 45."
)
