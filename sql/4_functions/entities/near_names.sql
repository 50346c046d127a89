-- For each extracted one of these names, others that share a rare key or lie beside it in the LSH forest.
-- Every lookup has a limit, so a name costs the same however many there are.
create function ledger_data.near_names(p_name_nos bigint[], p_model text)
returns table (
    entity_id text, name text, scopes text[], other_id text, other_name text, other_scopes text[], similarity float8
)
language plpgsql stable security definer as $$
#variable_conflict use_column
declare
    v_tenant text := ledger.tenant();
    c_block constant integer := 20;  -- a key that more names share says little
    c_beside constant integer := 3;
    c_signature constant bigint := 4294967295;
begin
    return query
    select a.entity_id, a.name, a.scopes, b.entity_id, b.name, b.scopes, (
        select nullif(ledger_data.similarity(v.embedding, w.embedding), 'NaN') from ledger_data.name_vectors w
        where w.tenant_id = v_tenant and w.model = p_model and w.name_no = b.name_no
    )
    from ledger_data.entity_names a
    left join lateral (
        select * from ledger_data.name_vectors where tenant_id = v_tenant and model = p_model and name_no = a.name_no offset 0
    ) v on true
    cross join lateral (
        (select name_no from ledger_data.name_keys where tenant_id = v_tenant and key = a.name_key
            order by name_no limit c_block)
        union
        select unnest(block) from unnest(a.loose_keys) wanted, lateral (
            select array(
                select name_no from ledger_data.name_keys where tenant_id = v_tenant and key = wanted limit c_block + 1
            ) as block offset 0
        ) filed
        where cardinality(block) <= c_block
        union
        select name_no from unnest(v.keys) own, lateral (
            (select name_no from ledger_data.name_keys
                where tenant_id = v_tenant and key between own and own | c_signature order by key, name_no limit c_beside + 1)
            union all
            (select name_no from ledger_data.name_keys
                where tenant_id = v_tenant and key < own and key >= own & ~c_signature order by key desc limit c_beside)
        ) beside
    ) near
    cross join lateral (select * from ledger_data.entity_names where tenant_id = v_tenant and name_no = near.name_no offset 0) b
    where a.tenant_id = v_tenant and a.name_no = any(p_name_nos) and a.is_extracted and b.entity_id <> a.entity_id
        and (lower(a.type) = lower(b.type)) is not false;
end
$$;
