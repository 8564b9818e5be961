"""Files of responses, as LMSs and spreadsheets write them."""
