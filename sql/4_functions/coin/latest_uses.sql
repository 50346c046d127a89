-- The claims of a predicate in exactly these scopes, the latest first, less those that can never count again.
create or replace function ledger_data.latest_uses(p_tenant text, p_scopes text[], p_predicate text, p_most integer)
returns table (claim_no bigint, coined_cardinality text, coined_by text)
language sql stable as $$
    select c.record_no, c.coined_cardinality, c.coined_by
    from (
        select record_no, coined_cardinality, coined_by from ledger_data.claims
        where tenant_id = p_tenant and hash_array_extended(scopes, 0) = hash_array_extended(p_scopes, 0)
            and predicate = p_predicate and predicate <> '' and scopes = p_scopes and grounding is distinct from 'not found'
        order by record_no desc
        offset 0
    ) c
    left join ledger_data.latest_decision(p_tenant, c.record_no, null) d on true
    where d.state is distinct from 'retracted'
    limit p_most
$$;
