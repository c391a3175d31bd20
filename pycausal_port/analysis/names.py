"""The methods that run on a table, by family. The command's help reads this, so it stays light."""

FAMILIES = {
    "constraint": ("pc", "fci", "rfci", "fci_plus"),
    "score": ("ges", "ages", "lingam"),
    "intervention": ("gies", "gds", "simy"),
    "invariance": ("icp", "hidden_icp", "pc_icp", "subset_hidden_icp", "pooled_icp"),
    "perturbation": ("dr_ffl", "transwesd"),
    "series": ("pcmci",),
}
FAMILY_OF = {name: family for family, names in FAMILIES.items() for name in names}
