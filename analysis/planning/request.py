from analysis.planning.options import COVERS, PlanOptions

Request = PlanOptions
__all__ = ["COVERS", "Request"]
