-- A fact has one edge for each entity and event, however many claims make it. These are the kept claims that may make
-- one which the others, p_claim_nos, no longer do. p_entities has the ids that those mention.
create or replace function ledger_data.sharing_claims(
    p_tenant text, p_kept ledger_data.kept_claim[], p_claim_nos bigint[], p_entities jsonb
) returns ledger_data.kept_claim[]
language plpgsql stable as $$
declare
    v_kept_nos bigint[] := array(select claim_no from unnest(p_kept));
    v_revisions int8multirange := ledger_data.number_set(array(
        select revision_no from ledger_data.claims where tenant_id = p_tenant and record_no = any(p_claim_nos)
    ));
    v_event_ids text[] := array(
        select event_id from ledger_data.claims where tenant_id = p_tenant and record_no = any(p_claim_nos) and event_id is not null
    );
    v_sharing int8multirange := ledger_data.number_set(array(
        select record_no from ledger_data.claims
        where tenant_id = p_tenant and record_no = any(v_kept_nos)
            and (p_entities ? object_id or v_revisions @> revision_no or event_id = any(v_event_ids))
    ));
begin
    return array(select k from unnest(p_kept) k where v_sharing @> claim_no);
end
$$;
