-- One claim for each of the predicates in use that would most help a model to read this text: first those with a word in
-- it, then the most used, then the latest. The cost grows with the number of predicates, and not of claims.
create or replace function ledger_data.telling_uses(r ledger_data.reading, p_text text) returns bigint[]
language plpgsql stable as $$
declare
    c_most constant integer := 40;
    c_most_counted constant integer := 30;
    c_longest_name constant integer := 60;
    v_stems jsonb := (
        select coalesce(jsonb_object_agg(left(word, 4), true), '{}') from regexp_split_to_table(lower(p_text), '\W+') word
        where length(word) > 3
    );
begin
    return array(
        with recursive used (scopes, predicate) as (
            select distinct scopes, ''::text from ledger_data.scope_sets where tenant_id = r.tenant_id and scopes <@ r.scopes
            union all
            select used.scopes, following.predicate from used, lateral (
                select c.predicate from ledger_data.claims c
                where c.tenant_id = r.tenant_id and hash_array_extended(c.scopes, 0) = hash_array_extended(used.scopes, 0)
                    and c.predicate > used.predicate and c.predicate <> ''
                order by c.predicate
                limit 1
            ) following
        ), ranked as (
            select used.scopes, used.predicate, row_number() over (
                order by v_stems ?| array(select left(word, 4) from regexp_split_to_table(lower(used.predicate), '[\W_]+') word) desc,
                    counted.uses desc, counted.latest desc
            ) as place
            from used, lateral (
                select count(*) as uses, max(record_no) as latest from (
                    select c.record_no from ledger_data.claims c
                    where c.tenant_id = r.tenant_id and hash_array_extended(c.scopes, 0) = hash_array_extended(used.scopes, 0)
                        and c.predicate = used.predicate and c.predicate <> ''
                    order by c.record_no desc
                    limit c_most_counted
                ) few
            ) counted
            where length(used.predicate) between 1 and c_longest_name
                and not exists (select from ledger_data.predicate_rules(r, used.predicate))
        )
        select claim_no from (
            select distinct on (best.predicate) best.place, u.claim_no
            from (select * from ranked order by place limit 3 * c_most) best,
                ledger_data.latest_uses(r.tenant_id, best.scopes, best.predicate, 1) u
            order by best.predicate, cardinality(best.scopes) desc, best.scopes
        ) standing
        order by place
        limit c_most
    );
end
$$;
