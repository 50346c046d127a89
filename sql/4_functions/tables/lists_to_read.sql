-- The publications that may list any of these claims on one document. One whose claims were all stored before these were
-- cannot, so a new row costs the same however long its table's history is.
create or replace function ledger_data.lists_to_read(p_claims ledger_data.claims[]) returns bigint[]
language plpgsql stable as $$
declare
    v_tenant text := (p_claims[1]).tenant_id;
    v_document_id text := (p_claims[1]).document_id;
    v_oldest_no bigint := (select min(record_no) from unnest(p_claims));
begin
    return array(
        select record_no from (
            select record_no, claim_ids is not null as has_list,
                lead(previous_is_stored and record_no < v_oldest_no) over (order by record_no) as is_ruled_out
            from ledger_data.publications where tenant_id = v_tenant and document_id = v_document_id
        ) p
        where has_list and is_ruled_out is not true
    );
end
$$;
