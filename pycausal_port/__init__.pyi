from .errors import InputError as InputError
from .graphs.graph import Edge as Edge
from .graphs.graph import Graph as Graph
from .graphs.weights import wgt_matrix as wgt_matrix
