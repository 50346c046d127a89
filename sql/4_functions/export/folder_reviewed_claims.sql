-- Those that folder_unreviewed_claims leaves out, with their verdicts.
create or replace function ledger_data.folder_reviewed_claims(r ledger_data.reading)
returns setof ledger_data.folder_claim
language sql stable as $$
    select f.* from ledger_data.all_verdicts(r) v,
        lateral (select * from ledger_data.standing_claims(r) where record_no = v.claim_no offset 0) c,
        ledger_data.as_folder_claim(r, row(c.*)::ledger_data.claims, v.verdict, v.reason) f
    where c.grounding is distinct from 'not found'
    order by c.record_no
$$;
