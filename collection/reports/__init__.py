"""What a researcher reads: status, work laid out for review, workers, insights and judgements."""
