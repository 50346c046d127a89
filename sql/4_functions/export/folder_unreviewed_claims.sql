-- Those that no verdict binds. None can bind a claim whose quote was not found.
create or replace function ledger_data.folder_unreviewed_claims(r ledger_data.reading)
returns setof ledger_data.folder_claim
language sql stable as $$
    select f.* from ledger_data.standing_claims(r) c, ledger_data.as_folder_claim(r, row(c.*)::ledger_data.claims) f
    where c.grounding is not distinct from 'not found'
        or not (select ledger_data.number_set(array_agg(v.claim_no)) from ledger_data.all_verdicts(r) v) @> c.record_no
    order by c.record_no
$$;
