-- It changes with whatever can regroup claims into other facts, or take stored rows away: a vocabulary, a merge, an erasure.
create or replace function ledger_data.shape_of(r ledger_data.reading) returns bigint
language plpgsql stable as $$
declare
    v_erasure_no bigint := (select max(entry_no) from ledger_data.withdrawals where tenant_id = r.tenant_id and action = 'erase');
begin
    return greatest(r.vocabulary_no, r.merges_no, v_erasure_no, 0);
end
$$;
