-- Destroys a document's records, and keeps nothing by which a guess at its text could be confirmed. Returns how many
-- records went.
create or replace function ledger_data.destroy_document(
    e ledger_data.entry, p_scopes text[], p_document_id text, p_reason text, p_record_nos bigint[]
) returns integer
language plpgsql as $$
declare
    v_blinded text := ledger_data.blinded_name(e.tenant_id, p_document_id, p_scopes);
    v_secret uuid := gen_random_uuid();
    v_left_out text[] := array(
        select target from ledger_data.withdrawals w
        where tenant_id = e.tenant_id and cited_id = p_document_id
            and not exists (select from ledger_data.claims where tenant_id = e.tenant_id and claim_id = w.target)
    );
    v_doomed bigint[];
    v_erased_before int8multirange;
begin
    -- Withdrawals that hold such an id, or the digest of a claim that an export left out. An earlier erasure may be
    -- among them, and this one must then answer for what that destroyed.
    select array_agg(record_no), range_agg(erased) into v_doomed, v_erased_before from ledger_data.withdrawals
    where tenant_id = e.tenant_id
        and (v_blinded is not null and kind = 'document' and target = p_document_id or kind = 'claim' and target = any(v_left_out));
    v_doomed := array(select distinct unnest(v_doomed || p_record_nos));
    -- An extracted entity's id may outlive its name, in what others said about it.
    update ledger_data.id_salts set secret = v_secret where tenant_id = e.tenant_id;
    perform ledger_data.destroy(
        e, p_scopes, 'document', coalesce(v_blinded, p_document_id), p_reason, v_doomed,
        ledger_data.number_set(v_doomed) + coalesce(v_erased_before, '{}')
    );
    return cardinality(v_doomed);
end
$$;
