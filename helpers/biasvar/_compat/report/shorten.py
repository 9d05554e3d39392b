from biasvar.report.document import shorten
