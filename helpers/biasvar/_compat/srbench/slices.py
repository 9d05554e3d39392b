from biasvar.srbench.questions.slices import along_one_variable
from biasvar.srbench.questions.slices import curve_table as table
