-- Did a claim come from a table of facts? A row may give its own id or its own extractor version. With both, only its
-- publications' lists tell.
create or replace function ledger_data.is_table_row(p_claim_id text, p_extractor_version text) returns boolean
language sql immutable as $$
    select p_extractor_version = 'table' or starts_with(p_claim_id, 'row_')
$$;
