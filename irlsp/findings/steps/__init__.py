"""The data passes through these once, in the order of their names.

anchor    picks the frame that stands for each site, and places it
gather    adds up the hot sites of each range into a piece of work
inlining  sets each piece against the callers that inline it
measure   joins the samples, which also show work that no dump does
phrase    has the rules put each piece into words, as a finding
severity  grades and ranks the findings by their facts
"""
