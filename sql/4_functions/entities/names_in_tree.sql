-- The three names on each side of a vector in one tree of a set's LSH forest, besides the vector's own.
-- Only a constant p_tree lets it use that tree's index.
create or replace function ledger_data.names_in_tree(p_tenant text, p_set_key bigint, p_tree integer, p_keys bigint[])
returns table (name_no bigint)
language sql stable as $$
    select sides.name_no
    from (select p_keys[p_tree] # (p_set_key << 32) as own, 4294967295 as signature_bits) k, lateral (
        (
            select v.name_no from ledger_data.name_vectors v
            where v.tenant_id = p_tenant and v.keys[p_tree] # (hash_array_extended(v.scopes, 0) << 32) between own and own | signature_bits
            order by v.keys[p_tree] # (hash_array_extended(v.scopes, 0) << 32), v.name_no limit 4
        )
        union all
        (
            select v.name_no from ledger_data.name_vectors v
            where v.tenant_id = p_tenant and v.keys[p_tree] # (hash_array_extended(v.scopes, 0) << 32) < own
                and v.keys[p_tree] # (hash_array_extended(v.scopes, 0) << 32) >= own & ~signature_bits
            order by v.keys[p_tree] # (hash_array_extended(v.scopes, 0) << 32) desc, v.name_no desc limit 3
        )
    ) sides
$$;
