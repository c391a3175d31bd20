from scipy import stats

from r_reference import Port

port = Port("scipy", distribution="scipy")
port.mirror("stats::shapiro.test", stats.shapiro)
port.mirror("stats::fisher.test", stats.fisher_exact)
port.mirror("stats::ks.test", lambda x, y: stats.ks_2samp(x, y))
port.mirror("stats::wilcox.test", stats.mannwhitneyu, arguments={"correct": "use_continuity"})
port.mirror("stats::kruskal.test", lambda x: stats.kruskal(*x))
own = {"parameter": "df", "estimate": None, "alternative": None}
port.mirror("stats::t.test", lambda x, y: stats.ttest_ind(x, y, equal_var=False), fields=own)
